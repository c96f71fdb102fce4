// With no key, `append` tells a row that is read again from a new one by all its values.
import { Failure } from '../../failure';
import type { Condition } from '../../sources/databases/database';
import { decimalOf, TEXT } from '../../sql/types';
import type { LoadRun } from '../load-run';
import { keepKnown, knownRows } from './known';
import type { DatabaseReader, FetchedPart } from './reader';
import type { Watermark, Window } from './watermark';

export function goesByOverlap({ plan, hasKey }: LoadRun): boolean {
  return plan.strategy === 'append' && !hasKey;
}

/** A fingerprint for each of these columns, so that rows can still be compared when columns come and go. */
function cellsOf({ fetched, names }: FetchedPart, columns: string[]): string {
  const cells = columns.map((name) => {
    const { sql, keeps = TEXT } = fetched.fields[names.indexOf(name)] ?? {};
    const text = decimalOf(keeps)
      ? String.raw`regexp_replace(${sql}::varchar, '(\.\d*?[1-9])0+$|\.0+$', '\1')`
      : `${sql}::varchar`;
    return `coalesce(md5_number_lower(${text}), 0)`;
  });
  return `[${cells.join(', ')}]::ubigint[]`;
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

/** Notes the rows that the next run will read again. In a backfill they add up, `group` by group. */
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
  const rows = `select ${cellsOf(again, columns)} as cells from ${again.fetched.from}`;
  await keepKnown(run, group ? `${rows} union all ${knownRows(run)}` : rows);
  state.overlap = { columns, date: window?.date.name };
  if (state.watermark) state.watermark.floor = window?.start;
}
