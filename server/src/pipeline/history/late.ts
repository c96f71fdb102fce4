import { oneOf } from '../../sql/compose';
import { isLive, type VerdictCounts } from '../changes/verdicts';
import type { Versions } from '../changes/versions';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { APPROVED } from '../traps/honour';
import { timesOf } from './sync';
import { historyTable } from './table';

/** The staged rows that are valid or delete marks, as the history takes them. */
export const LIVE_ROWS = `(select *, _file as _delivery, _fate = ${Fate.mark} as _marked from temp.staged as s where ${isLive('s')})`;

/** The staged versions that belong before their key's current one, if there are any. */
export async function findLate(run: LoadRun, versions: Versions, verdicts: VerdictCounts): Promise<string | undefined> {
  const { session, plan, table, state } = run;
  const { own, fallback } = timesOf(run);
  // Where files give the times, the current values can come again from before their start.
  const mayPrecede = versions.hasLateFiles && own === fallback && state.has.history === true;
  if (verdicts.of(['superseded', 'stale']) + verdicts.of(['unchanged'], mayPrecede ? undefined : Fate.mark) === 0)
    return undefined;

  const precedes = mayPrecede
    ? `exists (from ${historyTable(plan.name)} as h where ${versions.sameKey('h', 'r')} and h.valid_from > ${own})`
    : 'false';
  const hasLost = oneOf('r._outcome', ['superseded', 'stale']);
  // A snapshot's row loses to a stored one only where review has just let both out, and they are of one moment.
  const isEarlier = run.takesSnapshots ? `${hasLost} and r._stored is null` : hasLost;
  const isLate = `(${isEarlier} or r._outcome = 'unchanged' and (r._marked or ${precedes}))`;
  // An undated row is older than any date, whenever it came.
  const date = versions.dateOf('r');
  const hasPlace =
    own === fallback
      ? 'true'
      : `(${date} is not null or exists (from ${table.sql} as t where ${versions.sameKey('t', 'r')} and ${versions.dateOf('t')} is null))`;
  // What one file says of one moment is one version: the row that would have won, and none while they conflict.
  const rivals = `partition by ${versions.keyOf('r')}, ${versions.arrival('r._file')}, ${date}
    order by (${oneOf('r._standing', APPROVED)}) is true desc, (${hasLost}) is true, r._row ${plan.duplicates === 'last' ? 'desc' : 'asc'}`;
  const found = await session.run(
    `create or replace temp table late_versions as
     with judged as (select r.*, v.outcome as _outcome, v._stored from ${LIVE_ROWS} as r left join temp.verdicts as v using (_row)),
       losers as (from judged as r where ${isLate} and ${hasPlace})
     from (from judged as r semi join losers as l on ${versions.sameKey('r', 'l')} qualify row_number() over (${rivals}) = 1)
     where _row in (select _row from losers)`,
  );
  return found > 0 ? 'from temp.late_versions' : undefined;
}
