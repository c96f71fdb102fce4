// What the editor's grid reads. The warehouse is open for one request at a time.

import type {
  ChangesOutline,
  ChangesQuery,
  ItemsOutline,
  ItemsQuery,
  Page,
  ReviewItem,
  RowChange,
  RunOfLoad,
  StoredRow,
  StoredRowQuery,
  TableColumn,
  TableName,
  TableQuery,
  Texts,
} from '../editor-protocol';
import { Failure } from '../failure';
import { outlineChanges, pageOfChanges } from '../review/changes';
import { pageOfItems, previewedItemsSql, storedItemsSql, tallyItems, type Items } from '../review/pages';
import { describeTable, pageOfTable, rowWithKey, tablesIn } from '../review/table-pages';
import { withSession } from '../warehouse/engine';
import type { Session } from '../warehouse/session';
import { readState } from '../warehouse/state';
import { sourceNames } from '../warehouse/trapped';
import { Warehouse } from '../warehouse/warehouse';
import { Spec, type SpecFile } from './spec';

/** The rows that a dry run left in a file. */
export interface PreviewFile {
  path: string;
  columns: string[];
}

/** A load's own items, unless there is a `previewFile`. */
export interface ItemsSource {
  load: string;
  previewFile?: PreviewFile;
}

export async function outlineItems(file: SpecFile, source: ItemsSource): Promise<ItemsOutline> {
  const outline = await withItems(new Spec(file), source, async (session, items) => ({
    columns: items.columns,
    tallies: await tallyItems(session, items),
  }));
  return outline ?? { columns: [], tallies: [] };
}

export async function readItems(file: SpecFile, query: ItemsQuery & ItemsSource): Promise<Page<ReviewItem>> {
  const page = await withItems(new Spec(file), query, (session, items) => pageOfItems(session, items, query));
  return page ?? { total: 0, rows: [] };
}

export function readStoredRow(file: SpecFile, { load, key, preview }: StoredRowQuery): Promise<StoredRow> {
  const spec = new Spec(file);
  return reading(spec, async ({ session, isSetUp }) => {
    const state = isSetUp ? await readState(session, load) : undefined;
    if (!state) return null;
    // A dry run goes by the spec as it stands, whose key may not be the table's.
    const planned = spec.plan.loads.find(({ name }) => name === load)?.key ?? [];
    const parts = preview ? planned.map(({ column }) => column) : state.key.map(({ name }) => name);
    if (parts.length === 0 || parts.length !== key.length) return null;
    return rowWithKey(session, load, new Map(parts.map((name, index) => [name, key[index] ?? null])));
  });
}

export function listTables(file: SpecFile): Promise<(TableName & { isView: boolean })[]> {
  return reading(new Spec(file), ({ session }) => tablesIn(session));
}

export function readTableColumns(file: SpecFile, table: TableName): Promise<TableColumn[]> {
  return reading(new Spec(file), async ({ session }) => (await describeTable(session, table)).columns);
}

export function readTable(file: SpecFile, query: TableQuery): Promise<Page<Texts>> {
  return reading(new Spec(file), ({ session }) => pageOfTable(session, query));
}

export function readChangesOutline(file: SpecFile, target: RunOfLoad): Promise<ChangesOutline> {
  return reading(new Spec(file), (warehouse) => outlineChanges(sessionWithRuns(warehouse), target));
}

export function readChanges(file: SpecFile, query: ChangesQuery): Promise<Page<RowChange>> {
  return reading(new Spec(file), (warehouse) => pageOfChanges(sessionWithRuns(warehouse), query));
}

function sessionWithRuns({ session, isSetUp }: Warehouse): Session {
  if (!isSetUp) throw new Failure('The warehouse has had no run yet.');
  return session;
}

/** The grid asks again when the file changes, so it need not wait long. */
function reading<Result>(spec: Spec, work: (warehouse: Warehouse) => Promise<Result>): Promise<Result> {
  return Warehouse.use(spec.warehousePath, { mode: 'read', waitSeconds: 2 }, work);
}

/** Gives nothing for a load that has not run. */
function withItems<Result>(
  spec: Spec,
  { load, previewFile }: ItemsSource,
  work: (session: Session, items: Items) => Promise<Result>,
): Promise<Result | undefined> {
  const { folder } = spec.place;
  if (previewFile) {
    const { path, columns } = previewFile;
    return withSession((session) => work(session, { sql: previewedItemsSql(path), columns, folder }));
  }
  return reading(spec, async ({ session, isSetUp }) => {
    const state = isSetUp ? await readState(session, load) : undefined;
    return state && work(session, { sql: storedItemsSql(load), columns: sourceNames(state.columns), folder });
  });
}
