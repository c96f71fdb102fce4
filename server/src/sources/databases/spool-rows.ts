// For drivers that hand their rows to JavaScript.
import { isUtf8 } from 'node:buffer';
import { TEXT } from '../../sql/types';
import type { DatabaseContext, Fetched } from './database';
import { escaped, Mark, MISFIT, NULL, spelledBytes, Spool, type SpooledColumn, unescaped } from './spool';

/** Starts a field whose bytes are no text. */
const MALFORMED = `${MISFIT}${MISFIT}`;
const PIECE = 2 ** 18;

export interface EncodedColumn<Value> extends SpooledColumn {
  /** The field for a value that is not NULL. */
  encode: (value: Value) => string;
}

export const AS_JSON = {
  decode: (field: string) =>
    `case when not starts_with(${field}, '${MISFIT}') then try_cast(${unescaped(field)} as json) end`,
  mayMisfit: true,
};
/** For fields in hexadecimal. */
export const AS_BLOB = { decode: (field: string) => `unhex(${field})` };

export function misfit(text: string): string {
  return MISFIT + escaped(text);
}

export function textField(bytes: Buffer): string {
  return isUtf8(bytes) ? escaped(bytes.toString()) : MALFORMED + spelledBytes(escaped(bytes.toString('latin1')));
}

/** Whether a text starts with a day of the calendar, as `2024-01-31`. */
export function startsWithDay(text: string): boolean {
  const [year, month, day] = [Number(text.slice(0, 4)), Number(text.slice(5, 7)), Number(text.slice(8, 10))];
  // The calendar repeats every 400 years, and `Date` would move those below 100.
  const lastDay = (): number => new Date(Date.UTC(year + 400, month, 0)).getUTCDate();
  return year >= 1 && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= lastDay());
}

/** Any other type traps a misfit by itself. */
function isText({ type = TEXT }: SpooledColumn): boolean {
  return type === TEXT;
}

export async function spoolRows<Value>(
  context: DatabaseContext,
  columns: EncodedColumn<Value>[],
  rows: AsyncIterable<(Value | null)[]> | Iterable<(Value | null)[]>,
): Promise<Fetched> {
  const misfits = new Set<SpooledColumn>();
  let count = 0;
  const lineOf = (row: (Value | null)[]): string => {
    let [mark, fields]: [string, string] = [Mark.plain, ''];
    columns.forEach((column, index) => {
      const value = row[index] ?? null;
      const field = value === null ? NULL : column.encode(value);
      if (field.startsWith(MISFIT)) misfits.add(column);
      if (field.startsWith(MALFORMED) && isText(column)) mark = Mark.malformed;
      fields += `\t${field}`;
    });
    return `${mark}${fields}\n`;
  };
  async function* pieces(): AsyncGenerator<Buffer> {
    let piece = '';
    for await (const row of rows) {
      count++;
      piece += lineOf(row);
      if (piece.length < PIECE) continue;
      yield Buffer.from(piece);
      piece = '';
    }
    yield Buffer.from(piece);
  }
  const spool = new Spool(context);
  await spool.write(pieces());
  return spool.read(
    columns.map((column) => ({ ...column, mayMisfit: column.mayMisfit || misfits.has(column) })),
    count,
  );
}
