import { Failure } from '../failure';
import { trappedTable } from '../warehouse/trapped';
import { checkBalance } from './changes/balance';
import { compareWithStored } from './changes/compare';
import { settleParts, settleRivals, stakeMovedKeys } from './changes/settle';
import { fetchStored, listParts } from './changes/stored';
import { noteUnheeded } from './changes/unheeded';
import { clearVerdicts, LOSING, VerdictCounts } from './changes/verdicts';
import { Versions } from './changes/versions';
import { type Vouching, writeChanges } from './changes/write';
import { Fate } from './evaluate/flags';
import { recordVersions } from './history/batch';
import { noticeTotals } from './intake/trailer';
import { untold } from './kept-values';
import type { LoadRun } from './load-run';
import { codeColumns } from './stage/codes';
import type { Staged } from './stage/staged';
import { gatherCaught, recordCaught } from './traps/catch';
import { closeSettled, type Closing } from './traps/close';
import { countWarnings, enforceFailRules } from './traps/rules';

export interface BatchOptions {
  kind: Closing['kind'];
  /** The load's columns that the rows' files lack. */
  missing: string[];
  /** Where a snapshot was staged only in part: a condition on the stored rows `t` that the rest does not vouch for. */
  unvouched?: string;
  hash?: Vouching;
  /** With `unvouched`, a condition on the pending items `i` that the staged rows speak for. */
  items?: string;
}

/**
 * The one way into a table: settles the staged rows' versions, writes the change set, records what was trapped, and counts.
 * Gives how many stored rows the staged ones were compared with.
 */
export async function applyBatch(
  run: LoadRun,
  staged: Staged,
  { kind, missing, unvouched, hash, items }: BatchOptions,
): Promise<number> {
  const { session, table, counts } = run;
  const isWhole = kind === 'whole';
  const isByGroup = kind !== 'pending' && run.plan.strategy === 'replace by';
  await enforceFailRules(run, staged);
  await table.align({ uncompressed: await codeColumns(run, staged) });
  const versions = await Versions.of(run, untold(run, missing));

  run.step('comparing', 0.6, 0.7);
  // A backfill has listed the parts of all its groups at once.
  if (isByGroup && isWhole) await listParts(run, staged);
  const stored = await fetchStored(run, staged, versions, isWhole ? (unvouched ?? 'true') : undefined);
  // Most of the steps from here on leave a core idle.
  run.deliveries.digestAhead(staged.input.deliveries);
  await clearVerdicts(session);
  if (run.hasKey) await settleRivals(run, versions, run.options.full === true);
  if (isByGroup && run.hasKey) await stakeMovedKeys(run, versions);
  if (isByGroup) await settleParts(run);
  if (stored > 0) await compareWithStored(run, versions, kind);
  const verdicts = await VerdictCounts.read(session);

  run.step('writing', 0.7, 0.95);
  // Under `mirror`, a row whose key cannot be read might be any stored one, so none is taken for gone.
  const holdsDeletes = run.plan.strategy === 'mirror' && staged.count(Fate.unkeyed) > 0 && !run.options.force;
  const absent = !isWhole ? 'stay' : holdsDeletes ? 'wait' : 'go';
  const written = await writeChanges(run, { staged, versions, verdicts, stored, absent, hash });
  if (isWhole) run.state.waitingDeletes = written.waiting;
  await checkBalance(run, staged, versions);
  await recordVersions(run, staged, versions, verdicts, written);
  await countWarnings(run, staged);
  await noticeTotals(run, staged);

  const duplicates = verdicts.of(['duplicate']);
  if (kind !== 'pending') await noteUnheeded(run, staged, duplicates);
  const trapped = staged.count(Fate.trapped, Fate.unkeyed) + duplicates;
  if (trapped > 0) await gatherCaught(run, staged, versions, duplicates);
  const caught = trapped > 0 ? await recordCaught(run, kind === 'pending') : { fresh: 0, byRule: [], rows: 0 };
  if (caught.rows !== trapped)
    throw new Failure(
      `Internal error: ${trapped} rows were trapped, and ${caught.rows} recorded. Nothing was changed.`,
    );
  if (trapped > 0 || (await session.count(`${trappedTable(run.plan.name)} where status = 'pending'`)) > 0) {
    counts.released += await closeSettled(run, {
      versions,
      kind,
      items,
      hasCaught: trapped > 0,
      hasDuplicates: duplicates > 0,
      deliveries: staged.input.deliveries,
    });
  }

  const updated = verdicts.of(['updated']);
  counts.deleted += written.marked + written.absent;
  run.hasChanged ||= written.added + written.absent + staged.count(Fate.mark) > 0;
  if (kind === 'pending') {
    run.outdated += verdicts.of(['superseded', 'stale']);
    return stored;
  }
  // `inserted` comes from what DuckDB wrote, and `read` from what it staged, so that their sum is a real check.
  counts.read += staged.read;
  counts.inserted += written.added - updated;
  counts.updated += updated;
  counts.unchanged += verdicts.of(['unchanged'], Fate.valid);
  counts.superseded += verdicts.of(['superseded', 'stale']) + staged.count(Fate.closed);
  counts.rejected += staged.count(Fate.rejected);
  counts.skipped += staged.count(Fate.skipped, Fate.aside);
  counts.trapped += trapped;
  counts.delete_marks += staged.count(Fate.mark) - verdicts.of(LOSING, Fate.mark);
  run.stale += verdicts.of(['stale']);
  run.guarded.trapped += caught.fresh;
  run.guarded.deleted += written.absent;
  for (const { rule, rows } of caught.byRule) run.traps.set(rule, rows + (run.traps.get(rule) ?? 0));
  return stored;
}
