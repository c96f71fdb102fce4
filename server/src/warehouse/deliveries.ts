import { oneOf } from '../sql/compose';
import { literal, literalList } from '../sql/quote';
import type { Session } from './session';

/** One content of one file, as a run took it in. Ids rise in the order of delivery. */
export interface Delivery {
  id: number;
  role: 'rows' | 'keys';
  /** Below the fixed part of the pattern, so that it outlasts a move of the folder. */
  name: string;
  /** Relative to the spec. */
  path: string;
  fileDate: string | null;
  /** -1 for a table or a query. */
  size: number;
  /** While the file has this stamp, it need not be read to know that it is the same. */
  stamp: string | null;
  digest: string;
  /** A digest of the clauses that decided what its rows were. Fingerprints are comparable only where that is the same. */
  reading: string;
  /** `partial` is of a backfill that has not finished it. */
  status: 'loaded' | 'passed over' | 'partial';
  /** The columns that it had. Absent where columns cannot go missing. */
  columns: string[] | null;
  rows: number;
  /** Fingerprints of its first row and of all its rows in order, where a load goes by content. */
  firstRow: string | null;
  allRows: string | null;
  /** Whether it lacks rows that the file held before. */
  overwrites: boolean;
}

/** By load. */
export async function readDeliveries(session: Session, loads: string[]): Promise<Map<string, Delivery[]>> {
  const rows = await session.rows<{ load: string; deliveries: string }>(
    `select load, to_json(list({id: id, role: role, name: name, path: path, fileDate: file_date::varchar, size: size, stamp: stamp,
       digest: digest, reading: reading, status: status, columns: "columns", "rows": "rows", firstRow: first_row, allRows: all_rows,
       overwrites: overwrites})) as deliveries
     from _loadspec.deliveries where ${oneOf('load', loads)} group by load`,
  );
  return new Map(
    rows.map(({ load, deliveries }) => [load, (JSON.parse(deliveries) as Delivery[]).sort((a, b) => a.id - b.id)]),
  );
}

/** No other process writes while a session has the warehouse, so this holds until the session itself does. */
const nextIds = new WeakMap<Session, number>();

export async function nextDeliveryId(session: Session): Promise<number> {
  const known = nextIds.get(session);
  if (known) return known;
  const [row] = await session.rows<{ id: number }>('select coalesce(max(id), 0) + 1 as id from _loadspec.deliveries');
  nextIds.set(session, row?.id ?? 1);
  return row?.id ?? 1;
}

const STRUCTURE = JSON.stringify([
  {
    id: 'integer',
    role: 'varchar',
    name: 'varchar',
    path: 'varchar',
    fileDate: 'timestamp',
    size: 'bigint',
    stamp: 'varchar',
    digest: 'varchar',
    reading: 'varchar',
    status: 'varchar',
    columns: ['varchar'],
    rows: 'bigint',
    firstRow: 'varchar',
    allRows: 'varchar',
    overwrites: 'boolean',
  },
]);

export async function writeDeliveries(
  session: Session,
  load: string,
  run: number,
  deliveries: Delivery[],
): Promise<void> {
  if (deliveries.length === 0) return;
  nextIds.delete(session);
  await session.run(
    `delete from _loadspec.deliveries where id between ${deliveries[0]?.id} and ${deliveries.at(-1)?.id};
     insert into _loadspec.deliveries
     select d.id, ${literal(load)}, ${run}, d.role, d.name, d.path, d.fileDate, d.size, d.stamp, d.digest, d.reading, d.status, d."columns",
       d."rows", d.firstRow, d.allRows, d.overwrites
     from unnest(from_json_strict(${literal(JSON.stringify(deliveries))}, ${literal(STRUCTURE)})) as list(d)`,
  );
}

/** A stamp is only a cache, so it changes in place and is not journalled. */
export async function writeStamps(session: Session, deliveries: Delivery[]): Promise<void> {
  if (deliveries.length === 0) return;
  await session.run(
    `update _loadspec.deliveries set stamp = fresh.stamp
     from (select unnest(${literalList(deliveries.map(({ id }) => id))}) as id,
       unnest(${literalList(deliveries.map(({ stamp }) => stamp ?? ''))}) as stamp) as fresh
     where deliveries.id = fresh.id`,
  );
}

export async function renameDelivered(session: Session, load: string, old: string, name: string): Promise<void> {
  await session.run(
    `update _loadspec.deliveries set "columns" = list_transform("columns", lambda c: if(c = ${literal(old)}, ${literal(name)}, c))
     where load = ${literal(load)} and list_contains("columns", ${literal(old)})`,
  );
}
