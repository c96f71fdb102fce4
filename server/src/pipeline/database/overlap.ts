// With no key, `append` tells a row that is read again from a new one by all its values.
import { Failure } from '../../failure';
import type { Condition } from '../../sources/databases/database';
import { literal } from '../../sql/quote';
import { familyOf, isNumeric, TEXT } from '../../sql/types';
import type { LoadRun } from '../load-run';
import { keepKnown, knownRows } from './known';
import { onScale, type OrderedColumn } from './ordered';
import type { DatabaseReader, FetchedPart } from './reader';
import type { Watermark, Window } from './watermark';

export function goesByOverlap({ plan, hasKey }: LoadRun): boolean {
  return plan.strategy === 'append' && !hasKey;
}

/** A fingerprint for each of these columns, so that rows can still be compared when columns come and go. */
function cellsOf({ fetched, names }: FetchedPart, columns: string[]): string {
  const cells = columns.map((name) => {
    const { sql = 'null', keeps = TEXT } = fetched.fields[names.indexOf(name)] ?? {};
    return `coalesce(md5_number_lower(${canonicalText(sql, keeps)}), 0)`;
  });
  return `[${cells.join(', ')}]::ubigint[]`;
}

/** A value's text, which stays the same when the source gives its column a wider type. */
function canonicalText(sql: string, type: string): string {
  const text = `${sql}::varchar`;
  if (isNumeric(type)) return String.raw`regexp_replace(${text}, '(\.\d*?[1-9])0+$|\.0+$', '\1')`;
  return familyOf(type) === 'moment' ? `coalesce(try_cast(${sql} as timestamp)::varchar, ${text})` : text;
}

/** A value on the date's scale as a cell, in the same order. A row with no date is never too old. */
function ageOf(date: OrderedColumn | undefined, sql: string): string {
  const number = date?.scale === 'TIMESTAMP' ? `epoch_us(${sql})` : sql;
  return `coalesce(try_cast(${number}::hugeint + ${2n ** 63n} as ubigint), ${2n ** 64n - 1n}::ubigint)`;
}

/** The rows of a read that no earlier run has taken in. The others count as unchanged. */
export async function withoutKnown(
  run: LoadRun,
  reader: DatabaseReader,
  read: FetchedPart,
  window: Window | undefined,
): Promise<FetchedPart> {
  const { session, state, counts, schema } = run;
  const { overlap } = state;
  if (!overlap) return read;
  if (overlap.date !== undefined && overlap.date !== window?.date.name) {
    throw new Failure(
      `The loaded rows were told from new ones by \`${overlap.date}\` as the source has it, and there is no key. Put that date field back, or rebuild the table with \`--full\`.`,
    );
  }
  const tracked = (name: string): boolean => read.names.includes(name) && !schema.untracked.includes(name);
  const shared = overlap.columns.filter(tracked);
  const places = shared.map((name) => overlap.columns.indexOf(name) + 1);
  const known = `select list_select(cells, [${places.join(', ')}]::bigint[]) as _cells, count(*) as _times from (${knownRows(run)}) group by _cells`;
  const rows = await session.run(
    `create or replace temp table fresh as select * exclude (_cells, _times, _place)
     from (select *, ${cellsOf(read, shared)} as _cells, row_number() over () as _place from ${read.fetched.from}) left join (${known}) using (_cells)
     qualify row_number() over (partition by _cells order by _place) > coalesce(_times, 0) order by _place`,
  );
  counts.read += read.fetched.rows - rows;
  counts.unchanged += read.fetched.rows - rows;
  return reader.partOf({ ...read.fetched, from: 'temp.fresh', rows });
}

/** Notes the rows that the next run will read again, each with its date as a last cell. A backfill does so by `group`. */
export async function rememberOverlap(
  run: LoadRun,
  reader: DatabaseReader,
  watermark: Watermark,
  { read, group }: { read: FetchedPart; group?: Condition },
): Promise<void> {
  const { state } = run;
  const window = await watermark.window();
  const again = window ? await reader.read({ kind: 'all', of: [window.condition, ...(group ? [group] : [])] }) : read;
  const columns = [...reader.columns.keys()];
  const date = window?.date;
  const field = again.fetched.fields[columns.indexOf(date?.name ?? '')];
  const age = ageOf(date, date && field ? onScale(date, field.sql) : 'null');
  const rows = `select list_append(${cellsOf(again, columns)}, ${age}) as cells from ${again.fetched.from}`;
  // A row that has left the source may come back, as when a table is emptied and filled again.
  const oldest = window ? ageOf(date, `${literal(window.start)}::${window.date.scale}`) : '0';
  const absent = `from (${knownRows(run)}) where cells[-1] >= ${oldest} except all from rows`;
  const isComparable = state.overlap?.columns.join() === columns.join();
  await keepKnown(run, isComparable ? `with rows as (${rows}) from rows union all (${absent})` : rows);
  state.overlap = { columns, date: window?.date.name };
  if (state.watermark) state.watermark.floor = window?.start;
}
