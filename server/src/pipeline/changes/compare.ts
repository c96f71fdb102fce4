import { oneOf } from '../../sql/compose';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import type { Closing } from '../traps/close';
import { APPROVED } from '../traps/honour';
import { confirmedDelivery, StoredIn } from './stored';
import { isUndecided } from './verdicts';
import type { Versions } from './versions';

/** Gives a verdict to each remaining row that meets a stored version. This is where the strategies differ. */
export async function compareWithStored(run: LoadRun, versions: Versions, kind: Closing['kind']): Promise<void> {
  const rows = `(from temp.staged as s where ${isUndecided('s')})`;
  // With no key, a row is known by its content and by which of its copies it is.
  const numbered = (from: string): string =>
    `(select *, row_number() over (partition by _hash, _part order by _row) as _copy from ${from})`;
  const pairs = run.hasKey
    ? `${rows} as s join temp.stored as t on ${versions.sameKey('s', 't')}`
    : `${numbered(rows)} as s join ${numbered('temp.stored')} as t on s._hash = t._hash and s._copy = t._copy and s._part is not distinct from t._part`;
  await run.session.run(
    `insert into temp.verdicts select s._row, s._fate, ${outcome(run, versions, kind)}, t._row, t._place from ${pairs}`,
  );
}

function outcome(run: LoadRun, versions: Versions, kind: Closing['kind']): string {
  const { strategy } = run.plan;
  const isSame = versions.sameValues('s', 't');
  // Under `duplicates keep` no conflict needs a reviewer, so an approval is enough to win one.
  const isSettled = run.plan.duplicates !== undefined && !run.onlyAdds;
  const conflict = `if(${oneOf('s._standing', isSettled ? APPROVED : ['prevails'])}, if(s._fate = ${Fate.mark}, 'deleted', 'updated'), 'duplicate')`;
  if (run.onlyAdds) return `if(${isSame}, 'unchanged', ${conflict})`;
  // An approval may release another version of its row, which must not take that row's place unasked.
  const isRival = `t._run = ${run.number} and ${versions.dateOf('s')} is not distinct from ${versions.dateOf('t')}`;
  if (kind === 'pending' && strategy === 'mirror')
    return `case when ${isSame} then 'unchanged' when ${isRival} then ${isSettled ? `'superseded'` : conflict} else 'updated' end`;
  if (kind === 'whole' || strategy === 'mirror')
    return `if(${isSame} and s._part is not distinct from t._part, 'unchanged', 'updated')`;
  const incoming = versions.staged('s');
  const stored = { ...versions.stored('t'), delivery: confirmedDelivery(run, versions, 't', kind === 'pending') };
  const [isMark, wasMarked] = [`s._fate = ${Fate.mark}`, `t._place = ${StoredIn.marked}`];
  // Only a pending row that is checked again can tie with a stored one, which then came from the same file.
  return `case when not ${isMark} and not ${wasMarked} and ${isSame} then 'unchanged'
    when ${versions.isNewer(incoming, stored)} then case when ${isMark} then 'deleted' when t._place = ${StoredIn.table} then 'updated' else 'returned' end
    when ${isMark} and ${wasMarked} then 'unchanged'
    when ${versions.isNewer(stored, incoming)} then if(s._file > t._delivery, 'stale', 'superseded')
    else ${conflict} end`;
}
