// SQL for the fingerprint that a staged row `s` is stored with, and by which it vouches for its line in a later snapshot.
import type { BoundPart } from '../../sources/rows';
import type { Session } from '../../warehouse/session';
import type { Vouching } from '../changes/write';

/** Sixteen row groups. */
const PIECE_ROWS = 16 * 122_880;

/** A row with a warning has no fingerprint, so that it is counted every time. */
export function vouching(hash: string, join = ''): Vouching {
  return { sql: `case when s._flags is null then ${hash} end`, join };
}

/** `join` brings in the row's first line as `c`. A row of several lines vouches for none. */
export async function vouchingByLine(session: Session, parts: BoundPart[], join: string): Promise<Vouching> {
  const spans = parts.flatMap(({ part: { delivery, spanning = [] } }) =>
    spanning.length > 0 ? `select ${delivery}, unnest('[${spanning.join()}]'::bigint[])` : [],
  );
  if (spans.length === 0) return vouching('c._hash', join);
  await session.run(`create or replace temp table spanning as from (${spans.join(' union all ')}) as t(_file, _line)`);
  return vouching(
    'case when (s._file, s._line) not in (select _file, _line from temp.spanning) then c._hash end',
    join,
  );
}

/** `place` is SQL for the `rowid` of the row's line in the census, which has so many `lines`. */
export async function vouchingByPlace(
  session: Session,
  parts: BoundPart[],
  place: string,
  lines: number,
): Promise<Vouching> {
  const joinOf = (census: string): string =>
    `join (select rowid as place, _hash from ${census}) as c on c.place = ${place}`;
  const range = (sql: string): string => `concat('between ', min(${sql}), ' and ', max(${sql}))`;
  // One join of all the rows with all the lines may not fit in memory.
  const inPieces: Vouching['inPieces'] = async () => {
    const pieces = await session.rows<{ rows: string; places: string }>(
      `select ${range('_row')} as "rows", ${range(place)} as places from temp.staged as s group by _row // ${PIECE_ROWS} order by min(_row)`,
    );
    return pieces.map(({ rows, places }) => ({
      where: `s._row ${rows}`,
      join: joinOf(`temp.census where rowid ${places}`),
    }));
  };
  return { ...(await vouchingByLine(session, parts, joinOf('temp.census'))), ...(lines > PIECE_ROWS && { inPieces }) };
}
