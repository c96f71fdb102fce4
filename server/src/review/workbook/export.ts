import path from 'node:path';
import type { LoadPlan } from '../../analysis/plan';
import { literal } from '../../sql/quote';
import { readState } from '../../warehouse/state';
import { itemsSql, LINE_TEXT, trappedTable } from '../../warehouse/trapped';
import type { Desk } from '../desk';
import { CURRENT_CONTENT, headerOf, ORIGIN, REVIEW_COLUMNS, textsOf, type ValueColumn, valueColumns } from './layout';
import { saveAsNew } from './save';
import { type Table, workbookBytes } from './write';

/** A sheet holds 1,048,576 rows, but a workbook is built in memory, and is slow to open long before that. */
const MOST = { rows: 100_000, cells: 2_000_000, characters: 100_000_000 };

export interface Export {
  /** One workbook, unless the rows are too many for that, or there are none. */
  paths: string[];
  rows: number;
}

export interface ExportRequest {
  plan: LoadPlan;
  /** Absolute. Where it is taken, the name gets a number. */
  path: string;
  onlyNew: boolean;
  /** Whether runs read the answers from there. */
  isCollected: boolean;
  mostRows?: number;
}

interface Item {
  id: string;
  problems: string;
  offending: string[];
  content: string;
  file: string | null;
  line: string | null;
  computed: (string | null)[] | null;
}

/** Where a load's workbook goes in a folder. The day is UTC's. */
export function datedPath(folder: string, load: string): string {
  return path.join(folder, `${load.replace(/[^\p{L}\p{N}_-]/gu, '_')}_${new Date().toISOString().slice(0, 10)}.xlsx`);
}

/** Writes a load's pending rows in the order in which they came, and remembers that they were exported. */
export async function exportPending(desk: Desk, request: ExportRequest): Promise<Export> {
  const { session, isSetUp } = desk.warehouse;
  const { plan, onlyNew, isCollected, mostRows = MOST.rows } = request;
  const done: Export = { paths: [], rows: 0 };
  const state = isSetUp ? await readState(session, plan.name) : undefined;
  const isNew = `id not in (select review_id from _loadspec.exports where load = ${literal(plan.name)})`;
  const wanted = `${trappedTable(plan.name)} where status = 'pending' and ${onlyNew ? isNew : 'true'}`;
  if (!state || (await session.count(wanted)) === 0) return done;

  // A row's size is in cells, whichever of the limits it comes nearest to.
  const size = `greatest(${Math.ceil(MOST.cells / mostRows)}, ${REVIEW_COLUMNS.length + state.columns.length},
    strlen(content) // ${MOST.characters / MOST.cells})`;
  await session.run(
    `create or replace temp table exporting as
     select id, (sum(${size}) over (order by _delivery, line, id) - 1) // ${MOST.cells} as workbook from ${wanted}`,
  );
  const workbooks = await session.rows<{ workbook: number }>('select distinct workbook from temp.exporting order by 1');
  for (const { workbook } of workbooks) {
    const ids = `select id from temp.exporting where workbook = ${workbook}`;
    const table = await tableOf(desk, plan.name, valueColumns(plan, state), ids);
    // The file comes first: a crash in between then exports a row twice rather than never.
    done.paths.push(await saveAsNew(request.path, await workbookBytes({ ...table, isCollected })));
    done.rows += table.rows.length;
    await session.run(`insert into _loadspec.exports select ${literal(plan.name)}, id from (${ids}) where ${isNew}`);
  }
  await session.run('drop table temp.exporting');
  return done;
}

async function tableOf(
  desk: Desk,
  load: string,
  sourceColumns: ValueColumn[],
  ids: string,
): Promise<Omit<Table, 'isCollected'>> {
  const computed = await desk.computedValues(load, ids);
  const found = await desk.warehouse.session.rows<Item>(
    `select id, problems, offending, ${CURRENT_CONTENT} as content, file, line::varchar as line, c.texts as computed
     from (${itemsSql(load)}) as i left join (${computed.sql}) as c using (id)
     where id in (${ids}) order by _delivery, i.line, id`,
  );
  const items = found.map((item) => ({ ...item, texts: textsOf(item.content) }));
  const hasMalformed = items.some(({ texts }) => texts.has(LINE_TEXT));
  const lineText: ValueColumn = { name: LINE_TEXT, header: LINE_TEXT, role: 'context' };
  const values = hasMalformed ? [lineText, ...sourceColumns] : sourceColumns;
  const context = [ORIGIN.file, ORIGIN.line, ...computed.names];
  // A computed column is never marked, since red asks for a correction.
  const names = values.map(({ name }) => name);
  return {
    load,
    columns: [
      ...REVIEW_COLUMNS,
      ...values,
      ...context.map((name) => ({ header: headerOf(name), role: 'context' as const })),
    ],
    rows: items.map((item) => {
      const review = [item.id, null, null, null, item.problems];
      return {
        texts: [
          ...review,
          ...names.map((name) => item.texts.get(name)),
          item.file,
          item.line,
          ...(item.computed ?? []),
        ],
        marked: item.offending
          .filter((name) => names.includes(name))
          .map((name) => review.length + names.indexOf(name)),
      };
    }),
  };
}
