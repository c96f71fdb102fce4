import path from 'node:path';
import { isOnS3 } from '../analysis/paths';
import { Failure } from '../failure';
import type { ReviewFilter, RuleCount, TrappedRow } from '../protocol';
import { allOf } from '../sql/compose';
import { identifier, literal, member } from '../sql/quote';
import { mainTable, ownTable } from './format';
import { EngineError, type Session } from './session';
import type { Column } from './state';

/** Where `content` keeps a line that could not be split into columns. No column's name starts with `_`. */
export const LINE_TEXT = '_text';

export function trappedTable(load: string): string {
  return ownTable(load, 'trapped');
}

/**
 * One row for each review item. `content` is the row as it came: a JSON object of texts, without the empty ones, and
 * `corrections` is a JSON merge patch on that. `key`, `date` and `part` (its group under `replace by`) are the typed values
 * as text, where they could be read. `evidence` has, for each rule that it broke, a digest of the values at fault.
 * `copies` has a patch for each occurrence, with its own untracked values. `alias` is the id that the row would get under
 * today's spec, where that is another. `closed_by` is the approved item that it was in conflict with.
 */
export async function createTrappedTable(session: Session, load: string): Promise<void> {
  await session.run(
    `create table if not exists ${trappedTable(load)} (
       id varchar, status varchar, rules varchar[], problems varchar, offending varchar[], content json, occurrences bigint,
       key varchar[], date varchar, part varchar, line bigint, evidence struct(digest varchar, waivable boolean, "columns" varchar[])[],
       corrections json, copies json[], alias varchar, closed_by varchar, note varchar, decided_by varchar, _delivery integer, _hash ubigint, _run integer)`,
  );
}

/** A load's items, each with its `file`, relative to the spec. */
export function itemsSql(load: string): string {
  return `select t.*, d.path as file from ${trappedTable(load)} as t left join _loadspec.deliveries as d on d.id = t._delivery`;
}

/** A condition on items, whose columns it names without a prefix. */
export function filterSql({ rule, status = 'pending', text }: Omit<ReviewFilter, 'load'>): string {
  const isFound = `contains(lower(concat_ws(chr(31), id, problems, array_to_string(content ->> '$.*', chr(31)))), lower(${literal(text)}))`;
  return allOf([
    status === 'all' ? 'true' : `status = ${literal(status)}`,
    rule === undefined ? 'true' : `list_contains(rules, ${literal(rule)})`,
    text ? isFound : 'true',
  ]);
}

export async function createTrappedView(session: Session, load: string, columns: Column[]): Promise<void> {
  const values = [...sourceNames(columns), LINE_TEXT].map(
    (name) => `${member('t.content', name)} as ${identifier(name)}`,
  );
  await session
    .run(
      `create or replace view ${mainTable(`${load}_trapped`)} as
     select ${values.join(', ')}, t.id as _review_id, t.status as _status, array_to_string(t.rules, ', ') as _rules,
       t.problems as _problems, d.path as _file, t.line as _line, t.occurrences as _occurrences,
       t.corrections as _corrections, t.note as _note, t.decided_by as _decided_by
     from ${trappedTable(load)} as t left join _loadspec.deliveries as d on d.id = t._delivery`,
    )
    .catch((error: unknown) => {
      if (!(error instanceof EngineError && /is of type Table/.test(error.detail))) throw error;
      throw new Failure(
        `The view \`${load}_trapped\` has been replaced by a table, which is never overwritten. Rename or drop that table.`,
      );
    });
}

/** `among` is a condition on the items. */
export async function pendingByRule(session: Session, load: string, among = 'true'): Promise<RuleCount[]> {
  return session.rows(
    `select rule, count(*) as "rows" from (select unnest(rules) as rule from ${trappedTable(load)} where status = 'pending' and ${among})
     group by rule order by 2 desc, rule`,
  );
}

export interface PendingPage {
  load: string;
  columns: Column[];
  /** The spec's folder. */
  folder: string;
  rule?: string;
  offset: number;
  limit: number;
  among?: string;
}

/** A recorded path as an absolute one. An object keeps its URL. */
export function whereIs(file: string, folder: string): string {
  return isOnS3(file) ? file : path.resolve(folder, file);
}

export async function readPending(session: Session, page: PendingPage): Promise<TrappedRow[]> {
  type Item = Omit<TrappedRow, 'values'> & { offending: string[]; content: string };
  const items = await session.rows<Item>(
    `select t.id, d.path as file, line, rules, problems, offending, json_merge_patch(content, coalesce(corrections, '{}')) as content
     from (from ${trappedTable(page.load)}
       where ${filterSql({ rule: page.rule })} and ${page.among ?? 'true'}
       order by _delivery, line, id limit ${Math.trunc(page.limit)} offset ${Math.trunc(page.offset)}) as t
     join _loadspec.deliveries as d on d.id = t._delivery order by t._delivery, line, t.id`,
  );
  return items.map(({ offending, content, file, ...item }) => {
    const texts = new Map(Object.entries(JSON.parse(content) as Record<string, string>));
    const names = offending.includes(LINE_TEXT) ? [LINE_TEXT] : sourceNames(page.columns);
    const values = names.map((column) => ({
      column,
      value: texts.get(column) ?? null,
      offending: offending.includes(column),
    }));
    return { ...item, file: whereIs(file, page.folder), values };
  });
}

/** A column with no name is part of the table only once it has had a value. */
export function isShown(column: Column): boolean {
  return column.header !== '' || column.type !== undefined;
}

export function sourceNames(columns: Column[]): string[] {
  return columns.filter((column) => column.formula === undefined && isShown(column)).map(({ name }) => name);
}
