// Under `mirror`, a list of all keys with their dates tells what the watermark cannot: deletes, and rows behind it.
import type { Condition, Fetched, RemoteColumn } from '../../sources/databases/database';
import type { Field } from '../../sources/part';
import { allOf, sameIn } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { TEXT } from '../../sql/types';
import { trappedTable } from '../../warehouse/trapped';
import { applyBatch } from '../batch';
import { Fate, PRESENT } from '../evaluate/flags';
import { inputOf } from '../intake/read';
import type { LoadRun } from '../load-run';
import { stage } from '../stage/stage';
import { hasFate } from '../stage/staged';
import { keepKnown, knownRows } from './known';
import { onScale, type OrderedColumn } from './ordered';
import type { DatabaseReader } from './reader';
import type { Window } from './watermark';

/** More keys than this make a longer statement than it is worth, and the rows are picked out here. */
const MOST_KEYS_ASKED_FOR = 10_000;

interface KeyPart {
  name: string;
  type: string;
  remote: RemoteColumn;
}

/** A query for what is kept of the staged rows that were skipped, so that they are not asked for in every run. */
export function skippedRows({ schema }: LoadRun, date: OrderedColumn): string {
  const values = [...schema.key.map(({ name }) => identifier(name)), date.measure(identifier(date.name))];
  return `select [hash(${values.join(', ')})] as cells from temp.staged where _fate = ${Fate.skipped}`;
}

/** Evaluates only the keys that may have changed. False, with nothing written, where that could give another table. */
export async function applyChangedKeys(run: LoadRun, reader: DatabaseReader, window: Window): Promise<boolean> {
  const { session, schema, table, plan } = run;
  const key = schema.key.flatMap(({ name }): KeyPart[] => {
    const [remote, type] = [reader.plainColumn(name), table.typeOf(name)];
    return remote && type ? [{ name, type, remote }] : [];
  });
  if (key.length < schema.key.length) return false;
  const wanted = await findWanted(run, reader, key, window);
  if (wanted === undefined) return false;

  const fetched = await reader.fetch([...reader.columns.values()], await askFor(run, key, window));
  const fieldOf = (name: string): Field => fetched.fields[[...reader.columns.keys()].indexOf(name)] as Field;
  const isWanted = key.map(({ name }, index) => `${fieldOf(name).sql}::varchar is not distinct from w._text${index}`);
  const rows = await session.run(
    `create or replace temp table picked_rows as select * exclude (_place)
     from (select *, row_number() over () as _place from ${fetched.from}) semi join temp.wanted as w on ${allOf(isWanted)} order by _place`,
  );
  // A stored row whose source row did not come would be taken for deleted.
  if (rows !== wanted) return false;

  const read = reader.partOf({ ...fetched, from: 'temp.picked_rows', rows });
  const staged = await stage(run, inputOf(run, [read], plan.source));
  await table.align();
  // A conversion or a reviewer's correction can give a row the key of one that was not asked for.
  const keys = `(from temp.staged as s where ${hasFate('s', ...PRESENT)})`;
  const contested = `${table.sql} as t semi join ${keys} as s on ${schema.sameKey('s', 't')} where t._row not in (from temp.at_stake)`;
  if ((await session.count(contested)) > 0) return false;
  await applyBatch(run, staged, { kind: 'whole', missing: [], unvouched: 't._row in (from temp.at_stake)' });
  await keepKnown(run, `select cells from temp.passed union all ${skippedRows(run, window.date)}`);
  return true;
}

/** The source's keys, as it spells them and as the table would have them, with their dates. */
function listSql({ fields, from }: Fetched, key: KeyPart[], { date }: Window): string {
  const parts = key.map(({ type }, index) => {
    const { sql, native = TEXT } = fields[index] as Field;
    const cast = `try_cast(${sql} as ${type})`;
    const typed = native === type ? sql : `case when ${cast}::varchar = ${sql}::varchar then ${cast} end`;
    return `${typed} as _key${index}, ${sql}::varchar as _text${index}`;
  });
  const { sql, native } = fields[key.length] as Field;
  return `(select ${parts.join(', ')}, ${native ? `${sql}::${date.scale}` : onScale(date, sql)} as _date from ${from})`;
}

/**
 * Leaves the source rows to read in `temp.wanted`, the stored rows that they speak for in `temp.at_stake`, and the skipped
 * rows that need no reading in `temp.passed`. Gives how many are wanted; nothing where the list cannot tell.
 */
async function findWanted(
  run: LoadRun,
  reader: DatabaseReader,
  key: KeyPart[],
  window: Window,
): Promise<number | undefined> {
  const { session, table, plan } = run;
  const { date } = window;
  const list = await reader.fetch([...key.map(({ remote }) => remote), reader.columns.get(date.name) as RemoteColumn]);
  const listed = listSql(list, key, window);
  const keyNames = key.map((_, index) => `_key${index}`);
  const keys = keyNames.join(', ');
  const same = (a: string, b: string): string => sameIn(a, b, keyNames);
  const stored = `(select _row, ${key.map(({ name }, index) => `${identifier(name)} as _key${index}`).join(', ')},
    ${date.measure(identifier(date.name))} as _date from ${table.sql})`;

  await session.run(
    `create or replace temp table unmatched as select l.*, t._row, [hash(${keyNames.map((name) => `l.${name}`).join(', ')}, l._date)] as cells
     from (select ${keys}, _date, true as _is_listed from ${listed}) as l full join ${stored} as t on ${same('l', 't')} and l._date is not distinct from t._date
     where l._is_listed is null or t._row is null`,
  );
  const [lone] = await session.rows<{ listed: number; stored: number }>(
    'select count(_is_listed) as listed, count(_row) as stored from temp.unmatched',
  );
  // Two rows of the source have one key and one date.
  if (list.rows - (lone?.listed ?? 0) !== table.rows - (lone?.stored ?? 0)) return undefined;

  const isRecent = `coalesce(_date >= ${literal(window.start)}::${date.scale}, true)`;
  const isUnread = keyNames.map((name) => `${name} is null`).join(' or ');
  await session.run(
    `create or replace temp table touched_keys as
     select ${keys} from temp.unmatched where _is_listed group by ${keys}, cells having count(*) > 1 or ${isUnread} or cells not in (${knownRows(run)})
     union select ${keys} from ${listed} where ${isRecent}
     union select ${key.map(({ type }, index) => `try_cast(key[${index + 1}] as ${type})`).join(', ')} from ${trappedTable(plan.name)} where status = 'pending'`,
  );
  await session.run(
    `create or replace temp table at_stake as select _row from temp.unmatched where _row is not null
       union select _row from ${stored} as t semi join temp.touched_keys as k on ${same('t', 'k')};
     create or replace temp table passed as select cells from temp.unmatched as u anti join temp.touched_keys as k on ${same('u', 'k')} where _is_listed`,
  );
  return session.run(
    `create or replace temp table wanted as select *, ${isRecent} as _is_recent from ${listed} as l semi join temp.touched_keys as k on ${same('l', 'k')}`,
  );
}

/** The window, and the wanted rows behind it. Nothing for all rows. */
async function askFor({ session }: LoadRun, key: KeyPart[], window: Window): Promise<Condition | undefined> {
  const isHeld = key.map(({ remote }, index) => `try_cast(_text${index} as ${remote.type ?? TEXT}) is not null`);
  const behind = await session.rows<{ texts: string[]; isHeld: boolean }>(
    `select distinct [${key.map((_, index) => `_text${index}`).join(', ')}] as texts, ${allOf(isHeld)} as "isHeld"
     from temp.wanted where not _is_recent limit ${MOST_KEYS_ASKED_FOR + 1}`,
  );
  if (behind.length > MOST_KEYS_ASKED_FOR) return undefined;
  const columns = key.map(({ remote }) => remote);
  const rows = behind.filter(({ isHeld }) => isHeld).map(({ texts }) => texts);
  const empties = rows.length < behind.length ? columns.map((column): Condition => ({ kind: 'empty', column })) : [];
  return { kind: 'any', of: [window.condition, { kind: 'among', columns, rows }, ...empties] };
}
