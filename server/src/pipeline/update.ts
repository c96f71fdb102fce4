import { Failure } from '../failure';
import { refuseLacking } from './columns/admit';
import { respec } from './columns/respec';
import { Schema } from './columns/schema';
import { applyUpstream } from './from-table';
import { Guards } from './guards';
import { syncWholeHistory } from './history/sync';
import { applyIncrement } from './increment';
import { chooseFiles, filesOf } from './intake/choose';
import { peek } from './intake/peek';
import { followLinks } from './links/recompute';
import { changedLinks } from './links/touched';
import { applyLiveKeys } from './live-keys';
import type { LoadRun } from './load-run';
import { beginRebuild, endRebuild, refuseLosingFiles } from './rebuild';
import { forgetIgnored, restate } from './restate';
import { applySnapshots } from './snapshot';
import { recheckPending } from './traps/recheck';
import { rereadMalformed } from './traps/reread';
import { undoLoad } from './undo';

/** What an ordinary run does to one load, from first to last. */
export async function bringUpToDate(run: LoadRun): Promise<void> {
  const { plan, options, schema, state, table, previous } = run;
  const selections = plan.upstream ? [] : await chooseFiles(run);
  const { isLeftAlone } = run;
  if (previous && isLeftAlone && run.hasSpecChanged && (run.totalsBefore.pending === 0 || rewritesRows(run))) {
    run.notify('The spec has changed, but under `strategy once` the table is left alone; `--full` loads it again.');
    state.meaning = previous.meaning;
    return;
  }
  if (run.hasSpecChanged) state.has.changedSpec = true;
  const guards = new Guards(run, options.full ? 'The rebuild' : 'This run');
  const ignored = run.hasSpecChanged ? await restate(run) : [];
  if (options.full && (!state.rebuild || run.hasSpecChanged)) {
    await beginRebuild(run);
    Object.assign(state, { since: run.deliveries.nextId, backfill: undefined });
    schema.columns.length = 0;
  }
  run.isBackfillDue = !table.exists || state.backfill !== undefined;
  if (!plan.backfill && state.backfill)
    throw new Failure(
      'A backfill is under way, and the spec no longer has its clause. Put that back, or start again with `--full`.',
    );
  const hasLinkChanged = table.exists && changedLinks(run).length > 0;
  if (hasLinkChanged && !run.takesSnapshots && !isLeftAlone) await followLinks(run);
  if (run.hasSpecChanged && table.exists && !options.full)
    await syncWholeHistory(run, state.has.history === true && previous?.has.keptHistory === true);

  const typesBefore = typesOf(run);
  if (run.takesSnapshots) await applySnapshots(run, selections);
  else for (const files of selections) await applyIncrement(run, files);
  const hasRead = plan.upstream ? await applyUpstream(run, plan.upstream) : selections.length > 0;

  // Even files with nothing in them leave a table with the columns that the spec names.
  if (!table.exists || (run.hasSpecChanged && !hasRead)) await admitNamedColumns(run);
  const hasNewGrounds = typesBefore !== typesOf(run) || schema.uses.readsClock || hasLinkChanged;
  const mayNowPass = run.hasSpecChanged || (run.totalsBefore.pending > 0 && hasNewGrounds);
  if (!table.exists || (mayNowPass && !(run.takesSnapshots && hasRead))) {
    await recheckPending(run);
    if (run.hasSpecChanged && !options.full && !plan.upstream) await rereadMalformed(run);
  }
  if (plan.keysFrom) await applyLiveKeys(run, plan.keysFrom);

  await refuseLosingFiles(run);
  if (state.rebuild) {
    await endGuardedRebuild(run, guards);
    await syncWholeHistory(run);
  } else if (!run.takesSnapshots) {
    guards.enforce();
  }
  if (ignored.length > 0) await forgetIgnored(run, ignored);
  state.seen = Object.fromEntries([...run.others].map(([name, { version }]) => [name, version]));
  state.has.keptHistory = plan.keepsHistory;
  limitAge(run);
}

/** A rebuild that is refused is given up. Its finished groups are never read again, so it would be refused for ever. */
async function endGuardedRebuild(run: LoadRun, guards: Guards): Promise<void> {
  const { warehouse } = run.request;
  const rows = await endRebuild(run);
  try {
    guards.enforce(rows);
  } catch (error) {
    const giveUp = async (): Promise<void> => {
      run.totalsBefore = await warehouse
        .transaction(() => undoLoad(run.session, run.plan.name, run.number))
        .then(
          ({ rows, pending }) => ({ rows, pending }),
          () => run.totalsBefore,
        );
      run.committed = undefined;
    };
    if (!run.options.dryRun && (run.committed ?? run.previous?.rebuild)) warehouse.afterTransaction(giveUp);
    throw error;
  }
}

function rewritesRows({ plan, state }: LoadRun): boolean {
  const { dropped, recomputed } = respec(new Schema(plan, structuredClone(state.columns)), () => false);
  return dropped.length + recomputed.length > 0;
}

function typesOf({ schema }: LoadRun): string {
  return JSON.stringify(schema.sourceColumns.map(({ type, habits }) => [type, habits]));
}

/** With no new file to say so, the newest one shows whether the columns that the spec now names are real. */
async function admitNamedColumns(run: LoadRun): Promise<void> {
  const { schema, plan, session, request } = run;
  const unknown = schema.uses.named.filter((name) => !schema.find(name));
  const file = unknown.length > 0 && !plan.upstream ? (await filesOf(run)).at(-1) : undefined;
  const part = file && (await peek(session, request.warehouse.scratch, schema, file));
  if (part && part.format !== 'json') {
    const names = schema.bind(part.fields.map(({ header }) => header));
    refuseLacking(
      schema.lacking(names).filter((name) => unknown.includes(name)),
      names,
      part.file,
    );
  }
  for (const name of unknown) schema.add(name, {});
}

function limitAge({ plan, previous, hasNews, options, request }: LoadRun): void {
  const { age } = plan.limits;
  if (!age || !previous || hasNews || options.force) return;
  if (request.identity.startedAt.getTime() - Date.parse(previous.lastNews) <= age.seconds * 1000) return;
  const since = previous.lastNews.slice(0, 16).replace('T', ' ');
  throw new Failure(
    `The source has brought nothing new since ${since} UTC, which is longer than \`limit age ${age.text}\`. See why it has stopped, or go on with \`--force\`.`,
  );
}
