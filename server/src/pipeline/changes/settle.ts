import { oneOf } from '../../sql/compose';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { APPROVED } from '../traps/honour';
import { findRepeatedKeys, settlePlainKeys } from './repeats';
import { isLive, isUndecided } from './verdicts';
import type { Versions } from './versions';

/** Ranking costs much for each row, and little to start. */
const MOST_RANKED = 1000;

/**
 * Leaves at most one row of each key without a verdict. Most keys come once, and are never ranked. `isReadAgain` says that
 * the rows were taken in before, so what was settled among them stands.
 */
export async function settleRivals(run: LoadRun, versions: Versions, isReadAgain: boolean): Promise<void> {
  const { session, plan } = run;
  const repeated = await findRepeatedKeys(run, versions);
  // Run by run, a row that repeats the one before is not written, so the first of them gives the untracked values.
  const { untracked, date: dateField = '' } = run.schema;
  const keepsFirst =
    plan.strategy === 'upsert' && untracked.length > 0 && !untracked.includes(dateField) && !versions.hasLateFiles;
  const plain = repeated > MOST_RANKED ? await settlePlainKeys(run, versions, run.onlyAdds || keepsFirst) : 0;
  if (repeated === plain) return;

  const key = versions.keyOf('r');
  const date = versions.dateOf('r');
  const { onlyAdds } = run;
  const position = `r._row ${plan.duplicates === 'last' ? 'desc' : 'asc'}`;
  const isStored = `exists (from temp.stored as t where ${versions.sameKey('s', 't')} and ${versions.sameValues('s', 't')})`;
  const newest =
    plan.strategy === 'replace by'
      ? `r._arrival desc, ${date} desc nulls last`
      : `${date} desc nulls last, r._arrival desc`;
  // Under `append` the first version stands, and any other is a different row with a known key.
  const preferred = onlyAdds
    ? `(r._standing = 'prevails') is true desc, if(r._standing = 'prevails', -r._arrival, 0), r._is_stored desc, r._arrival, ${plan.duplicates ? position : 'r._row'}`
    : `${newest}, r._is_approved desc, ${position}`;
  const isOther = 'r._values is distinct from r._winning_values';
  const isSettled = `(${isReadAgain} and r._arrival < r._winning_arrival and r._has_prevailed or r._is_dropped or ${plan.duplicates ? 'r._arrival = r._winning_arrival' : 'false'})`;
  // `duplicates keep` chooses within each file, and only its choice meets the other versions.
  const isDropped =
    onlyAdds && plan.duplicates && !isReadAgain
      ? `row_number() over (partition by ${key}, r._arrival order by r._is_approved desc, ${position}) > 1`
      : 'false';
  const loss = onlyAdds
    ? `if(${isOther} and not r._is_copy and not r._is_approved and not ${isSettled}, 'duplicate', 'superseded')`
    : `if(${isOther} and r._arrival > r._winning_arrival, 'stale', 'superseded')`;
  const winners = keepsFirst
    ? `(select r.* replace (row_number() over (partition by ${key} order by if(_repeats, _arrival, null) nulls last, _rank) as _rank)
        from (select r.*, bool_and(r._fate = ${Fate.valid} and not r._conflicts and not ${isOther}) over (partition by ${key} order by _rank) as _repeats from ranked as r) as r)`
    : 'ranked';
  await session.run(
    `insert into temp.verdicts (_row, _fate, outcome)
     with rivals as (
       select s.*, ${versions.contentOf('s')} as _values, ${versions.arrival('s._file')} as _arrival, ${onlyAdds ? isStored : 'false'} as _is_stored,
         (${oneOf('s._standing', APPROVED)}) is true as _is_approved
       from temp.staged as s semi join temp.repeated as k on ${versions.sameKey('s', 'k')} where ${isLive('s')}),
     compared as (
       select r.*, ${plan.duplicates ? 'false' : `count(distinct r._values) over (partition by ${key}, r._arrival, ${date}) > 1 and not r._is_approved`} as _conflicts,
         row_number() over (partition by ${key}, r._arrival, r._values order by r._row) > 1 as _is_copy, ${isDropped} as _is_dropped
       from rivals as r),
     ranked as (
       select r.*, row_number() over ranking as _rank, first(r._values) over ranking as _winning_values, first(r._arrival) over ranking as _winning_arrival,
         (first(r._standing) over ranking = 'prevails') is true as _has_prevailed
       from compared as r window ranking as (partition by ${key} order by r._conflicts, r._is_dropped, ${preferred}))
     select r._row, r._fate, case when r._conflicts then if(r._is_copy, 'superseded', 'duplicate') else ${loss} end
     from ${winners} as r where r._conflicts or r._rank > 1`,
  );
}

/** Under `replace by`, a row draws its key's stored row into its own group, even if a later file then replaces that. */
export async function stakeMovedKeys({ session }: LoadRun, versions: Versions): Promise<void> {
  await session.run(
    `update temp.stored as t set _at_stake = true where exists (from temp.staged as s where ${isUndecided('s')} and ${versions.sameKey('s', 't')})`,
  );
}

/** Under `replace by`, a row loses when a later file of the same run holds its group. */
export async function settleParts(run: LoadRun): Promise<void> {
  await run.session.run(
    `insert into temp.verdicts (_row, _fate, outcome) select s._row, s._fate, 'superseded'
     from temp.staged as s join temp.parts as p using (_part) where s._file < p._file and ${isUndecided('s')}`,
  );
}
