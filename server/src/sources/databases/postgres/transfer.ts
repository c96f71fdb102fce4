import { isUtf8 } from 'node:buffer';
import copyStreams from 'pg-copy-streams';
import { anyOf } from '../../../sql/compose';
import { identifier } from '../../../sql/quote';
import type { DatabaseContext, Fetched } from '../database';
import { escaped, Mark, spelledBytes, Spool } from '../spool';
import { spoolRows } from '../spool-rows';
import type { PostgresColumn } from './catalog';
import type { PostgresClient } from './client';
import { spooled } from './types';

/** The most that a Redshift cluster of one node gives at a time. */
const CURSOR_ROWS = 1000;

/** A column of `source`. Its bare name could mean an output column in `order by`. */
export function columnSql({ name, via }: PostgresColumn): string {
  return `source.${identifier(name)}${via ? `::${via}` : ''}`;
}

/** The server's bytes go to the spool as they are. `isUnchecked` is for a database that does not know its encoding. */
export async function copyRows(
  context: DatabaseContext,
  client: PostgresClient,
  { columns, rest, isUnchecked }: { columns: PostgresColumn[]; rest: string; isUnchecked: boolean },
): Promise<Fetched> {
  const isOdd = anyOf(columns.flatMap((column) => column.isOdd?.(columnSql(column)) ?? []));
  const values = [`${isOdd} is true`, ...columns.map(columnSql)];
  const copy = client.driver.query(copyStreams.to(`copy (select ${values.join(', ')} ${rest}) to stdout`));
  // The stream ends before the server has said whether the statement succeeded.
  const errors: unknown[] = [];
  copy.on('error', (error) => errors.push(error));
  const spool = new Spool(context);
  try {
    await spool.write(isUnchecked ? checked(copy) : copy);
  } catch (error) {
    throw errors.includes(error) ? client.failure(error) : error;
  }
  await client.rows('select');
  if (errors.length > 0) throw client.failure(errors[0]);
  const hasOdd = spool.has(Mark.doubtful) || spool.has(Mark.malformed);
  return spool.read(
    columns.map((column) => spooled(column.name, column, hasOdd)),
    copy.rowCount,
  );
}

/** Marks the lines that are no UTF-8. */
async function* checked(pieces: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const mended = (line: string): string =>
    isUtf8(Buffer.from(line, 'latin1')) ? line : Mark.malformed + spelledBytes(line.slice(1));
  let unfinished: Buffer[] = [];
  for await (const piece of pieces) {
    const end = piece.lastIndexOf('\n') + 1;
    if (end > 0) {
      const lines = Buffer.concat([...unfinished, piece.subarray(0, end)]);
      yield isUtf8(lines) ? lines : Buffer.from(lines.toString('latin1').split('\n').map(mended).join('\n'), 'latin1');
      unfinished = [];
    }
    unfinished.push(piece.subarray(end));
  }
}

/** Redshift has no `copy … to stdout`. */
export function cursorRows(
  context: DatabaseContext,
  client: PostgresClient,
  { columns, rest }: { columns: PostgresColumn[]; rest: string },
): Promise<Fetched> {
  const names = columns.map((_, index) => `value${index}`);
  const values = columns.map((column, index) => `${columnSql(column)} as ${names[index]}`);
  async function* rows(): AsyncGenerator<(string | null)[]> {
    await client.rows(`declare loadspec cursor for select ${values.join(', ') || '1'} ${rest}`);
    for (;;) {
      const batch = await client.rows(`fetch forward ${CURSOR_ROWS} from loadspec`);
      if (batch.length === 0) break;
      yield* batch.map((row) => names.map((name) => row[name] ?? null));
    }
    await client.rows('close loadspec');
  }
  const encoded = columns.map((column) => ({ ...spooled(column.name, column, true), encode: escaped }));
  return spoolRows(context, encoded, rows());
}
