import { LOSING, rowsWith, type VerdictCounts } from '../changes/verdicts';
import type { Versions } from '../changes/versions';
import type { Written } from '../changes/write';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import type { Staged } from '../stage/staged';
import { findLate, LIVE_ROWS } from './late';
import { noteSightings } from './sightings';
import { syncHistory, timesOf } from './sync';
import { alignHistory } from './table';

/** Tells the history what a batch has just done. */
export async function recordVersions(
  run: LoadRun,
  staged: Staged,
  versions: Versions,
  verdicts: VerdictCounts,
  written: Written,
): Promise<void> {
  const { table, plan, deliveries } = run;
  if (!plan.keepsHistory) return;
  const rows = (condition: string): string => `from ${LIVE_ROWS} as live where ${condition}`;
  const late = await findLate(run, versions, verdicts);
  const arrived = [`from ${table.sql} where ${staged.isOwnRow}`];
  // A key may have changed and changed back within one run.
  if (late)
    arrived.push(
      `from (${rows(`_fate = ${Fate.valid} and _row in ${rowsWith(['unchanged'])}`)}) as s semi join (${late}) as l on ${versions.sameKey('s', 'l')}`,
    );

  const left = [];
  if (staged.count(Fate.mark) > 0) {
    left.push(
      `select *, ${timesOf(run).own} as _left_at from (${rows(`_fate = ${Fate.mark} and _row not in ${rowsWith([...LOSING, 'unchanged'])}`)}) as r`,
    );
  }
  if (written.absent > 0) {
    const fileDate = deliveries.lookUp('0', staged.input.deliveries.slice(-1), (delivery) => delivery.fileDate);
    left.push(`select *, ${fileDate}::timestamp as _left_at from temp.stored semi join temp.absent using (_row)`);
  }
  if (written.added > 0 || late || left.length > 0 || !run.state.has.history) {
    await syncHistory(run, {
      arrived: arrived.join(' union all by name '),
      left: left.join(' union all by name ') || undefined,
      late,
    });
  } else if (table.hasNewShape) {
    await alignHistory(run);
  }
  const isInConflict = `_row in ${rowsWith(['duplicate'])} or ${versions.isCopyInConflict('live')}`;
  await noteSightings(
    run,
    rows(verdicts.of(['duplicate']) > 0 ? `not (${isInConflict})` : 'true'),
    timesOf(run),
    staged.count(Fate.trapped, Fate.unkeyed) + verdicts.of(['duplicate']),
  );
}
