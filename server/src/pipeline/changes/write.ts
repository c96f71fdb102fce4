import { oneOf, serially } from '../../sql/compose';
import { identifier } from '../../sql/quote';
import { Fate, PRESENT } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { hasFate, type Staged } from '../stage/staged';
import { StoredIn } from './stored';
import { LOSING, REPLACING, rowsWith, type VerdictCounts } from './verdicts';
import type { Versions } from './versions';

/** SQL for the fingerprint to store with staged row `s`, and the join that it needs. */
export interface Vouching {
  sql: string;
  join: string;
  /** Where that join is large: the staged rows in pieces, each with a condition on `s` and a small join of its own. */
  inPieces?: () => Promise<{ where: string; join: string }[]>;
}

export interface ChangeSet {
  staged: Staged;
  versions: Versions;
  verdicts: VerdictCounts;
  /** How many rows `temp.stored` has. */
  stored: number;
  /** What becomes of the stored rows at stake that nothing matched. */
  absent: 'stay' | 'wait' | 'go';
  /** Where the strategy has a fingerprint of its own. */
  hash?: Vouching;
}

export interface Written {
  /** Rows written to the table, the new versions of updated ones too. */
  added: number;
  /** Rows that a delete mark took out, and those in `temp.absent` that left because the source no longer has them. */
  marked: number;
  absent: number;
  /** Absent rows that were not deleted yet. */
  waiting: number;
}

/** Less than a row group. */
const SERIAL_ROWS = 100_000;
/** Keeping more rows than this in their order leaves a core idle. `_row` has the order all the same. */
const ORDERED_ROWS = 500_000;
/** A backfill has many groups, and its table is not in the source's order anyway. */
const ORDERED_ROWS_OF_GROUP = 100_000;
const NONE_REMOVED = { marked: 0, absent: 0, waiting: 0 };

/** Applies the verdicts. An update is a delete and an insert, which DuckDB does much faster, and with less growth. */
export async function writeChanges(run: LoadRun, changes: ChangeSet): Promise<Written> {
  const { session, table } = run;
  const { staged, verdicts } = changes;
  const removed = changes.stored > 0 ? await removeOld(run, changes) : NONE_REMOVED;
  const held =
    verdicts.of([...LOSING, 'unchanged']) > 0 ? `and s._row not in ${rowsWith([...LOSING, 'unchanged'])}` : '';
  const added = staged.count(Fate.valid) > 0 ? await addNew(run, changes, held) : 0;
  if (staged.count(Fate.mark) > 0) {
    const kept = [
      ...new Set([...run.schema.key.map(({ name }) => name), ...(run.schema.date ? [run.schema.date] : [])]),
    ]
      .map(identifier)
      .join(', ');
    await session.run(
      `insert into ${table.removed} (${kept}, _row, _run, _delivery, _marked)
       select ${kept}, _row, ${run.number}, _file, true from temp.staged as s where s._fate = ${Fate.mark} ${held}`,
    );
  }
  if (changes.hash && changes.stored > 0) await refreshHashes(run, changes, changes.hash);
  if (verdicts.of(['unchanged'], Fate.valid) > 0) {
    await markRepeated(run);
    await advanceDates(run);
  }

  return { added, ...removed };
}

async function addNew(run: LoadRun, changes: ChangeSet, held: string): Promise<number> {
  const { table } = run;
  const { staged, hash } = changes;
  let added = 0;
  for (const { where, join } of (await hash?.inPieces?.()) ?? [{ where: 'true', join: hash?.join ?? '' }]) {
    const rows = `${newRows(run, changes, join)} where ${where} and s._fate = ${Fate.valid} ${held}`;
    const insert = `insert into ${table.sql} (${table.columnList}) ${staged.read <= SERIAL_ROWS ? serially(rows) : rows}`;
    added += await table.insert('rows', insert, {
      inAnyOrder: staged.read > (run.group ? ORDERED_ROWS_OF_GROUP : ORDERED_ROWS),
    });
  }
  return added;
}

/** An untracked date field still orders the versions, so it moves on even where that counts as no change. */
async function advanceDates(run: LoadRun): Promise<void> {
  const { session, table, schema, plan } = run;
  if (plan.strategy !== 'upsert' || schema.date === undefined || !schema.untracked.includes(schema.date)) return;
  const date = identifier(schema.date);
  await session.run(
    `create or replace temp table advancing as select t.*, s.${date} as _date from temp.verdicts as v join temp.staged as s using (_row)
     join temp.stored as t on t._row = v._stored where v.outcome = 'unchanged' and t._place = ${StoredIn.table} and coalesce(s.${date} > t.${date}, s.${date} is not null)`,
  );
  if ((await session.count('temp.advancing')) === 0) return;
  await table.remove('rows', `select ${table.columnList} from temp.advancing`);
  await table.insert(
    'rows',
    `insert into ${table.sql} by name select * exclude (_date, _place, _at_stake, _part) replace (_date as ${date}, ${run.number} as _run) from temp.advancing`,
  );
}

/** A row vouches for the line that last confirmed it, and for none while its key is in conflict. */
async function refreshHashes(
  { session, table }: LoadRun,
  { verdicts, versions }: ChangeSet,
  hash: Vouching,
): Promise<void> {
  if (verdicts.of(['unchanged', 'duplicate']) === 0) return;
  await session.run(
    `update ${table.sql} as t set _hash = fresh._hash from (
       select v._stored, ${hash.sql} as _hash from temp.verdicts as v join temp.staged as s using (_row) ${hash.join} where v.outcome = 'unchanged'
       union all select t._row, null from temp.stored as t
         semi join (from temp.staged where _row in ${rowsWith(['duplicate'])}) as s on ${versions.sameKey('s', 't')}
         where t._row not in ${rowsWith(['unchanged'], '_stored')}) as fresh
     where t._row = fresh._stored and t._hash is distinct from fresh._hash`,
  );
}

/** By its fingerprint, a row that a file has repeated is later found among what that file held. */
async function markRepeated(run: LoadRun): Promise<void> {
  if (!run.state.has.held || !run.goesByRepeats || run.storesHash) return;
  await run.session.run(
    `update ${run.table.sql} as t set _hash = s._hash from temp.verdicts as v join temp.staged as s using (_row)
     where v.outcome = 'unchanged' and t._row = v._stored and t._hash is distinct from s._hash`,
  );
}

function newRows(run: LoadRun, { versions, hash, stored }: ChangeSet, join: string): string {
  const { table, number } = run;
  const kept = stored > 0 ? versions.missing : [];
  const values = table.names.map((name) =>
    kept.includes(name)
      ? `if(t._row is not null and ${versions.lacks('s', name)}, t.${identifier(name)}, s.${identifier(name)})`
      : `s.${identifier(name)}`,
  );

  const before = `left join temp.verdicts as v on v._row = s._row left join temp.stored as t on t._row = v._stored and t._place <> ${StoredIn.marked}`;
  return `select ${[...values, 's._row', number, 's._file', hash?.sql ?? (run.storesHash ? 's._hash' : 'null')].join(', ')}
    from temp.staged as s ${join} ${kept.length > 0 ? before : ''}`;
}

async function removeOld(run: LoadRun, { versions, verdicts, absent }: ChangeSet): Promise<Omit<Written, 'added'>> {
  const { session, table } = run;
  // Under `mirror` a trapped row's key counts as present.
  const isMatched =
    run.plan.strategy === 'mirror'
      ? `exists (from temp.staged as s where ${hasFate('s', ...PRESENT)} and ${versions.sameKey('s', 't')})`
      : `t._row in ${rowsWith(['unchanged', 'updated'], '_stored')}`;
  const unmatched =
    absent === 'stay'
      ? 0
      : await session.run(
          `create or replace temp table absent as select _row from temp.stored as t where t._at_stake and not ${isMatched}`,
        );
  const going = absent === 'go' ? unmatched : 0;
  const replaced = (place: string): string =>
    `select _stored from temp.verdicts where ${oneOf('outcome', REPLACING)} and _place ${place}`;
  const inTable = verdicts.storedIn(StoredIn.table);
  const leaving = inTable.of(REPLACING) + going;
  if (leaving > 0) {
    const ids = [replaced(`= ${StoredIn.table}`), ...(going > 0 ? ['from temp.absent'] : [])].join(' union all ');
    await table.remove('rows', `select ${table.columnList} from temp.stored where _row in (${ids})`, {
      ids,
      areFew: table.dwarfs(leaving),
    });
  }
  if (verdicts.of(REPLACING) > inTable.of(REPLACING)) {
    await table.remove(
      'removed',
      `select ${table.columnList}, _place = ${StoredIn.marked} as _marked from temp.stored where _row in (${replaced(`<> ${StoredIn.table}`)})`,
    );
  }
  return { marked: inTable.of(['deleted']), absent: going, waiting: unmatched - going };
}
