import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { isLive } from './verdicts';
import type { Versions } from './versions';

/** Gives how many staged keys come more than once. If any do, they are in `temp.repeated`. */
export async function findRepeatedKeys(run: LoadRun, versions: Versions): Promise<number> {
  if (await doKeysRise(run, versions)) return 0;
  return run.session.run(
    `create or replace temp table repeated as select ${versions.keyOf('s')} from temp.staged as s where ${isLive('s')} group by all having count(*) > 1`,
  );
}

/** Keys that rise from row to row cannot repeat, which takes next to no time to see. */
async function doKeysRise({ session }: LoadRun, { keyNames }: Versions): Promise<boolean> {
  const key = keyNames.length > 1 ? `row(${keyNames.join(', ')})` : keyNames.join();
  const falls = `select ${key} is null or ${key} <= lag(${key}) over () as falls from temp.staged as s where ${isLive('s')}`;
  return (await session.count(`(select 1 from (${falls}) where falls limit 1)`)) === 0;
}

/**
 * Settles the repeated keys that need no ranking, takes them out of `temp.repeated`, and gives how many they were. No
 * reviewer has touched such a key, none of its rows are in conflict, and one is both the newest and the last to arrive.
 * That one wins, and the others are superseded. With `firstWins`, all its rows are valid and alike, and the first one does.
 */
export async function settlePlainKeys(run: LoadRun, versions: Versions, firstWins: boolean): Promise<number> {
  const { session, plan } = run;
  const key = versions.keyNames.join(', ');
  const sameKey = versions.sameKey('s', 'k');
  const ordering = `${versions.dateOf('s')} as _date, ${versions.arrival('s._file')} as _arrival`;
  const rowsOf = (keys: string, columns: string): string =>
    `select ${versions.keyOf('s')}, ${ordering}, ${columns} from temp.staged as s semi join ${keys} as k on ${sameKey} where ${isLive('s')}`;
  // Rows that have the same of these must agree, unless the spec chooses among them.
  const peers = firstWins ? key : `${key}, _arrival, _date`;
  const tied = `(select ${key} from rivals where ${firstWins || !plan.duplicates} group by ${peers} having count(*) > 1)`;
  const inConflict = `select ${key} from (${rowsOf(tied, `${versions.contentOf('s')} as _values`)}) group by ${peers} having count(distinct _values) > 1`;
  const leads = firstWins ? 'min(_arrival) as _arrival' : 'max(_arrival) as _arrival, max(_date) as _date';
  const isLeading = `s._arrival = k._arrival${firstWins ? '' : ' and s._date is not distinct from k._date'}`;
  const plain = await session.run(
    `create or replace temp table winners as
     with rivals as materialized (${rowsOf('temp.repeated', `s._row, s._standing is null and (s._fate = ${Fate.valid} or ${!firstWins}) as _is_plain`)}),
     leads as (select ${key}, ${leads} from rivals as s anti join (${inConflict}) as k on ${sameKey} group by all having bool_and(_is_plain))
     select ${versions.keyOf('s')}, ${plan.duplicates === 'last' ? 'max' : 'min'}(s._row) as _row
     from rivals as s join leads as k on ${sameKey} and ${isLeading} group by all`,
  );
  await session.run(
    `insert into temp.verdicts (_row, _fate, outcome) select s._row, s._fate, 'superseded'
     from temp.staged as s join temp.winners as k on ${sameKey} where ${isLive('s')} and s._row <> k._row;
     create or replace temp table repeated as from temp.repeated as s anti join temp.winners as k on ${sameKey}`,
  );
  return plain;
}
