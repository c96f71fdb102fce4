import type { LoadReport, Publication, RecordedRun } from '../protocol';
import { oneOf } from '../sql/compose';
import { literal } from '../sql/quote';
import type { Session } from './session';
import type { Warehouse } from './warehouse';

export interface RunIdentity {
  number: number;
  /** The spec's file, relative to the warehouse. */
  spec: string;
  startedAt: Date;
}

export async function nextRunNumber({ session, isSetUp }: Warehouse): Promise<number> {
  if (!isSetUp) return 1;
  const [row] = await session.rows<{ run: number }>('select coalesce(max(run), 0) + 1 as run from _loadspec.runs');
  return row?.run ?? 1;
}

const recorded = new WeakMap<RunIdentity, Set<string>>();

/** A backfill records its run more than once, and the last record stands. */
export async function recordRun(
  session: Session,
  run: RunIdentity,
  report: LoadReport,
  hasChanged: boolean,
): Promise<void> {
  const same = `run = ${run.number} and load = ${literal(report.name)}`;
  const undo = literal(hasChanged ? 'possible' : null);
  const values = [run.number, run.spec, report.name, run.startedAt.toISOString(), report.status]
    .map(literal)
    .join(', ');
  const json = literal(JSON.stringify(report));
  const loads = recorded.get(run) ?? new Set();
  const update = `update _loadspec.runs set status = ${literal(report.status)}, undo = coalesce(undo, ${undo}), report = ${json} where ${same}`;
  const updated = loads.has(report.name) ? await session.run(update) : 0;
  recorded.set(run, loads.add(report.name));
  if (updated === 0) await session.run(`insert into _loadspec.runs values (${values}, ${undo}, ${json})`);
}

/** A disk that is full cannot take the record either, and the user must still get the report. */
export async function recordIfPossible(
  warehouse: Warehouse,
  run: RunIdentity,
  report: LoadReport,
  hasChanged = false,
): Promise<void> {
  await warehouse.transaction(() => recordRun(warehouse.session, run, report, hasChanged)).catch(() => undefined);
}

/** Adds what became of publishing to the record of a load's latest run. */
export async function recordPublished(session: Session, load: string, published: Publication[]): Promise<void> {
  const own = `load = ${literal(load)}`;
  await session.run(
    `update _loadspec.runs set report = json_merge_patch(report, ${literal(JSON.stringify({ published }))})
     where ${own} and run = (select max(run) from _loadspec.runs where ${own})`,
  );
}

/** How many runs of a load are on record: all, those from one on, or those that were taken back. */
export function countRuns(session: Session, load: string, { from = 0, undone = false } = {}): Promise<number> {
  return session.count(
    `_loadspec.runs where load = ${literal(load)} and run >= ${from}${undone ? " and undo = 'done'" : ''}`,
  );
}

/** The last `most` runs of each load, newest first. */
export async function readRuns({ session, isSetUp }: Warehouse, loads: string[], most: number): Promise<RecordedRun[]> {
  if (!isSetUp) return [];
  const rows = await session.rows<Pick<RecordedRun, 'run' | 'startedAt' | 'undo'> & { report: string }>(
    `select run, strftime(started_at, '%Y-%m-%dT%H:%M:%S.%gZ') as "startedAt", undo, report from _loadspec.runs
     where ${oneOf('load', loads)}
     qualify row_number() over (partition by load order by run desc) <= ${most}
     order by run desc, rowid`,
  );
  return rows.map(({ report, ...run }) => ({ ...run, ...(JSON.parse(report) as LoadReport) }));
}
