import { Failure } from '../failure';
import type { LoadReport } from '../protocol';
import { recordRun } from '../warehouse/runs';
import { writeState } from '../warehouse/state';
import { createTrappedView, trappedTable } from '../warehouse/trapped';
import { counted, number } from '../words';
import { keySignature } from './columns/respec';
import { type LoadRun, noCounts } from './load-run';

const VERSIONS_KEPT = 20;

export type Outcome = Omit<LoadReport, 'seconds'>;

export async function countPending({ session, plan }: LoadRun): Promise<number> {
  return session.count(`${trappedTable(plan.name)} where status = 'pending'`);
}

export function failedOutcome(name: string, error: string, run: LoadRun | undefined): Outcome {
  const notices = run?.committed === undefined ? [] : [run.committed];
  return {
    name,
    status: 'failed',
    error,
    notices,
    counts: { ...noCounts(), ...run?.totalsBefore },
    traps: [],
    warnings: [],
  };
}

/** Checks that every row is accounted for, and saves what the load must remember. */
export async function conclude(run: LoadRun): Promise<Outcome> {
  const { plan, state, counts } = run;
  await save(run, false);
  if (run.stale > 0)
    run.notify(`${counted(run.stale, 'row')} of a later delivery lost to a newer stored version with other values.`);
  if (state.waitingDeletes > 0) {
    const rows = `${number(state.waitingDeletes)} stored ${state.waitingDeletes > 1 ? 'rows are' : 'row is'}`;
    run.notify(
      `Deletes wait: ${rows} not in the source, but a row there has a key that cannot be read. Mend or review it, or delete them with \`--force\`.`,
    );
  }
  const traps = [...run.traps]
    .map(([rule, rows]) => ({ rule, rows }))
    .sort((a, b) => b.rows - a.rows || (a.rule < b.rule ? -1 : 1));
  const { decided, reconciled } = run;
  return {
    name: plan.name,
    status: 'ok',
    error: null,
    notices: [...run.notices],
    counts,
    traps,
    warnings: [...run.warnings.values()],
    decided,
    reconciled,
  };
}

/** Commits in the middle of a load, which then counts as interrupted until it ends. `notice` says how far it got. */
export async function commitSoFar(run: LoadRun, notice: string): Promise<void> {
  const { warehouse, identity } = run.request;
  if (run.options.dryRun) return;
  await save(run, true);
  const [committed, totalsBefore] = [notice, { rows: run.counts.rows, pending: run.counts.pending }];
  const outcome = { ...failedOutcome(run.plan.name, 'The run was interrupted.', run), notices: [notice] };
  await recordRun(
    run.session,
    identity,
    { ...outcome, counts: { ...outcome.counts, ...totalsBefore }, seconds: 0 },
    true,
  );
  await warehouse.commitAndGoOn();
  Object.assign(run, { committed, totalsBefore });
}

async function save(run: LoadRun, isPartial: boolean): Promise<void> {
  const { session, plan, state, counts, table, deliveries, previous } = run;
  await deliveries.seal();
  run.hasChanged ||= table.hasChanged;
  // A database is read in every run, and a read that changed nothing needs no record.
  if (
    run.readsDatabase &&
    !run.hasChanged &&
    state.sourceShape === previous?.sourceShape &&
    !isPartial &&
    !run.hasBackfilled &&
    !plan.keysFrom
  )
    deliveries.added.length = 0;
  const isIdle = !run.hasChanged && deliveries.added.length === 0;
  counts.rows = isIdle ? table.rows : (await table.takeTally()).rows;
  counts.pending = isIdle ? run.totalsBefore.pending : await countPending(run);
  const { inserted, updated, unchanged, superseded, skipped, trapped, rejected } = counts;
  const accounted = inserted + updated + unchanged + superseded + skipped + trapped + rejected + counts.delete_marks;
  if (accounted !== counts.read || counts.rows !== table.rows) {
    throw new Failure(
      `Internal error: the rows do not add up (${JSON.stringify(counts)}, and ${table.rows} rows expected). Nothing was changed.`,
    );
  }

  if (state.meaning !== previous?.meaning || !isIdle) state.key = keySignature(run.schema);
  if (run.hasNews || !previous) state.lastNews = run.request.identity.startedAt.toISOString();
  if (!state.rebuild && (table.hasChanged || table.hasNewShape)) {
    const earlier = table.hasNewShape ? [] : state.versions.filter((version) => version !== run.number);
    state.versions = [...earlier.slice(-VERSIONS_KEPT), run.number];
  }
  await deliveries.save(session, plan.name, run.number, isPartial);
  const hasNewColumns = JSON.stringify(state.columns) !== JSON.stringify(previous?.columns);
  run.hasChanged ||= deliveries.added.some(({ size }) => size >= 0) || hasNewColumns;
  if (!run.hasChanged && previous) state.nextRow = previous.nextRow;
  if (JSON.stringify(state) !== JSON.stringify(previous)) await writeState(session, plan.name, run.number, state);
  if (hasNewColumns) await createTrappedView(session, plan.name, state.columns);
}
