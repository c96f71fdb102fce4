// Review items a page at a time, from a load's own table or from the file that a dry run left.

import type { ItemsQuery, Page, ReviewItem, Sort, Tally } from '../editor-protocol';
import type { Corrections } from '../protocol';
import { oneOf } from '../sql/compose';
import { member, pathLiteral } from '../sql/quote';
import type { Session } from '../warehouse/session';
import { filterSql, LINE_TEXT, trappedTable, whereIs } from '../warehouse/trapped';
import { limitSql } from './table-pages';

export interface Items {
  /** A query with the columns of an item, its `file`, and a `position` that finds it again cheaply. */
  sql: string;
  columns: string[];
  /** The spec's folder. */
  folder: string;
}

export function storedItemsSql(load: string): string {
  return `select t.*, t.rowid as position, d.path as file
    from ${trappedTable(load)} as t left join _loadspec.deliveries as d on d.id = t._delivery`;
}

export function previewedItemsSql(file: string): string {
  return `select *, file_row_number as position
    from read_parquet(${pathLiteral(file)}, file_row_number = true, hive_partitioning = false)`;
}

export function tallyItems(session: Session, { sql }: Items): Promise<Tally[]> {
  return session.rows(`select status, rules, count(*) as "rows" from (${sql}) group by all order by all`);
}

export async function pageOfItems(session: Session, items: Items, query: ItemsQuery): Promise<Page<ReviewItem>> {
  // Only the positions are sorted. Whole rows would make a page far down the list many times slower.
  const keys = sortKeys(query.sort);
  const direction = query.sort?.descending ? 'desc' : 'asc';
  const total = await session.run(
    `create temp table matched as select position, ${keys.map((key, index) => `${key} as key${index}`).join(', ')}
     from (${items.sql}) where ${filterSql(query)}`,
  );
  const order = keys.map((_, index) => `key${index} ${direction} nulls last`).join(', ');
  const page = await session.rows<{ position: number }>(
    `select position from temp.matched order by ${order}, position ${limitSql(query)}`,
  );
  const positions = page.map(({ position }) => position);
  const records = await session.rows<ItemRecord>(
    `select id, status, rules, problems, offending, content, corrections, key, note, decided_by as "decidedBy",
       occurrences, file, line
     from (${items.sql}) where ${oneOf('position', positions)}
     order by list_position([${positions.join(', ')}], position)`,
  );
  return { total, rows: records.map((record) => itemOf(record, items)) };
}

type ItemRecord = Omit<ReviewItem, 'values' | 'lineText' | 'corrections'> & {
  content: string;
  corrections: string | null;
};

function itemOf({ content, corrections, file, ...item }: ItemRecord, { columns, folder }: Items): ReviewItem {
  const texts = new Map(Object.entries(JSON.parse(content) as Record<string, string>));
  return {
    ...item,
    file: file === null ? null : whereIs(file, folder),
    values: columns.map((name) => texts.get(name) ?? null),
    lineText: texts.get(LINE_TEXT) ?? null,
    corrections: JSON.parse(corrections ?? '{}') as Corrections,
  };
}

const SORTS = new Map([
  ['_source', ['_delivery', 'line']],
  ['_problems', ['problems']],
  ['_status', ['status']],
  ['_note', ['note']],
  ['_decided_by', ['decided_by']],
]);

function sortKeys(sort: Sort | undefined): string[] {
  const column = sort?.column ?? '_source';
  const text = member('if(corrections is null, content, json_merge_patch(content, corrections))', column);
  // Trapped values are text, yet 9 belongs before 10.
  return SORTS.get(column) ?? [`try_cast(${text} as double)`, text];
}
