import { messageOf } from '../failure';
import type { LoadReport } from '../protocol';
import { plainly } from '../warehouse/machine';
import { readRecords, type Records } from '../warehouse/records';
import { recordIfPossible, recordRun } from '../warehouse/runs';
import { createTrappedTable } from '../warehouse/trapped';
import { Deliveries } from './intake/deliveries';
import { pruneHeld } from './intake/held';
import { OtherTable } from './links/tables';
import { type Lessons, type LoadRequest, LoadRun, noLessons, StartAgain } from './load-run';
import { claimTable, restoreView } from './ownership';
import { previewOf } from './preview';
import { conclude, countPending, failedOutcome, type Outcome } from './save';
import { admitStrays } from './strays';
import { bringUpToDate } from './update';

/** Does some work on one load, in one transaction. A load that fails changes nothing, and says why in its report. */
export async function runLoad(request: LoadRequest, work = bringUpToDate): Promise<LoadReport> {
  const { warehouse, options, plan, identity, rehearsed = [] } = request;
  const started = performance.now() - (request.carried?.seconds ?? 0) * 1000;
  const timed = (outcome: Outcome): LoadReport => ({
    ...outcome,
    seconds: Math.round(performance.now() - started) / 1000,
  });
  const lessons = new Map([...rehearsed, plan].map(({ name }) => [name, noLessons()]));
  let run: LoadRun | undefined;
  const perform = async (own: LoadRequest, steps: typeof work): Promise<LoadReport> => {
    run = await openRun(own, lessons.get(own.plan.name) as Lessons);
    await admitStrays(run);
    await steps(run);
    if (run.hasChanged || run.table.hasChanged) await restoreView(run);
    const report = timed(await conclude(run));
    await recordRun(warehouse.session, identity, report, run.hasChanged);
    if (run.hasChanged) await prune(run);
    return options.dryRun && own === request ? { ...report, preview: await previewOf(run) } : report;
  };
  const attempt = async (): Promise<LoadReport> => {
    for (const other of rehearsed) await perform({ ...request, plan: other }, bringUpToDate);
    return perform(request, work);
  };

  try {
    const report = await untilSettled(() => warehouse.transaction(attempt, { rehearsal: options.dryRun }));
    // A backfill takes its time, so it ends with an ordinary run for what has come meanwhile.
    const mustCatchUp = run?.hasBackfilled && !options.dryRun && !run.readsWarehouse;
    return mustCatchUp ? await runLoad({ ...request, options: { ...options, full: false }, carried: report }) : report;
  } catch (error) {
    // A file that is still being written looks broken in all sorts of ways; that is then the cause to name.
    const cause = (await run?.deliveries.seal().catch((changed: unknown) => changed)) ?? error;
    const report = timed(failedOutcome(plan.name, messageOf(plainly(cause)), run));
    const hasChanged = run?.committed !== undefined;
    if (!options.dryRun) await recordIfPossible(warehouse, identity, report, hasChanged);
    return report;
  }
}

/** Tries again for as long as attempts end with a lesson. */
export async function untilSettled<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof StartAgain)) throw error;
    }
  }
}

/** Without `opensOthers`, the tables that the load reads need not exist yet. */
export async function openRun(request: LoadRequest, lessons: Lessons, opensOthers = true): Promise<LoadRun> {
  const { session } = request.warehouse;
  const { name, links, upstream, keysUpstream } = request.plan;
  const records = (request.readAhead?.get(name) ?? (await readRecords(session, [name])).get(name)) as Records;
  request.readAhead?.delete(name);
  const previous = records.state;
  const run = new LoadRun(request, lessons, previous, await Deliveries.of(session, records));
  await claimTable(run);
  if (!previous) await createTrappedTable(session, name);
  run.totalsBefore.pending = previous ? await countPending(run) : 0;
  run.totalsBefore.rows = run.table.rows;
  const sources = [upstream, keysUpstream].flatMap((source) => (source?.kind === 'table' ? source.table : []));
  const tables = [...sources, ...links.map((link) => link.table)];
  for (const table of new Set(opensOthers ? tables : [])) {
    run.others.set(table, await OtherTable.open(session, table));
  }
  return run;
}

async function prune(run: LoadRun): Promise<void> {
  const oldestRun = await run.journal.prune();
  if (oldestRun !== undefined) await pruneHeld(run, oldestRun);
}
