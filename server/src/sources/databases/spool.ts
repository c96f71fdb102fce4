// Rows on their way from a driver to DuckDB, in PostgreSQL's text format for `copy`. Line breaks and tabs in values are
// escaped there, so a line is a row and DuckDB can read the file in parallel without guessing.
import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { pathLiteral, literal } from '../../sql/quote';
import { TEXT } from '../../sql/types';
import type { Field } from '../part';
import type { DatabaseContext, Fetched, RemoteColumn } from './database';

/** A line's first field. It also keeps a line from being blank, or from starting with a byte order mark. */
export const Mark = { plain: 'f', doubtful: 't', malformed: 'm' } as const;
export const NULL = '\\N';
/** Starts a value that its column's type cannot hold, so that no cast takes it. */
export const MISFIT = '\\!';

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t', '\0': '\\0' };
const ESCAPED = { n: 10, r: 13, t: 9, b: 8, f: 12, v: 11, 0: 0 };
const NEW_LINE = 10;
const LEAST_BUFFER = 8 * 2 ** 20;

export interface SpooledColumn extends RemoteColumn {
  /** SQL for the value of a field, or NULL if the type cannot hold it. Absent where a cast does that. */
  decode?: (field: string) => string;
  /** Whether there may be such a field. */
  mayMisfit?: boolean;
  /** Whether `type` is only where its values start from. They then go by their text. */
  isLoose?: boolean;
}

export function escaped(text: string): string {
  return /[\\\n\r\t\0]/.test(text) ? text.replace(/[\\\n\r\t\0]/g, (character) => ESCAPES[character] ?? '') : text;
}

/** SQL for the text that a field stands for. */
export function unescaped(field: string): string {
  // A backslash waits as `\s`, so that it cannot start another escape.
  const text = Object.entries(ESCAPED).reduce(
    (sql, [letter, code]) => `replace(${sql}, '\\${letter}', chr(${code}))`,
    `replace(replace(${field}, '\\\\', '\\s'), '${MISFIT}', '')`,
  );
  return `case when contains(${field}, '\\') then replace(${text}, '\\s', '\\') else ${field} end`;
}

/** Fields in which what is not ASCII is spelled as `\xE9`, for bytes that are no text. */
export function spelledBytes(fields: string): string {
  return fields.replace(/[\x80-\xff]/g, (byte) => `\\\\x${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

export class Spool {
  private readonly file: string;
  private readonly marks = new Set<string>();
  /** No line is longer. */
  private longest = 0;

  constructor(private readonly context: DatabaseContext) {
    this.file = context.scratch.newPath('tsv');
  }

  /** Whether any line has this mark. */
  has(mark: string): boolean {
    return this.marks.has(mark);
  }

  /** The pieces may end anywhere in a line. */
  async write(pieces: AsyncIterable<Buffer>): Promise<void> {
    await pipeline(this.watched(pieces), fs.createWriteStream(this.file, { highWaterMark: 2 ** 20 }));
  }

  private async *watched(pieces: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let unfinished = 0;
    for await (const piece of pieces) {
      if (unfinished === 0) this.marks.add(piece.toString('latin1', 0, 1));
      for (const mark of [Mark.doubtful, Mark.malformed]) if (piece.includes(`\n${mark}`)) this.marks.add(mark);
      this.longest = Math.max(this.longest, unfinished + piece.length);
      const end = piece.lastIndexOf(NEW_LINE);
      unfinished = end < 0 ? unfinished + piece.length : piece.length - end - 1;
      yield piece;
    }
  }

  async read(columns: SpooledColumn[], rows: number): Promise<Fetched> {
    const readings = columns.map((column, index) => readingOf(column, `field${index}`));
    const types = readings.map(({ field, readAs }) => `, ${field}: ${literal(readAs)}`).join('');
    const size = Math.max(LEAST_BUFFER, 4 * this.longest);
    const file = `read_csv(${pathLiteral(this.file)}, columns = {mark: 'VARCHAR'${types}}, auto_detect = false, header = false,
      delim = '\t', quote = '', escape = '', new_line = '\\n', nullstr = '${NULL}', hive_partitioning = false,
      buffer_size = ${size}, max_line_size = ${size / 2})`;

    const probes = readings
      .filter(({ column }) => column.mayMisfit && !column.isLoose)
      .map(({ field, value }) => `bool_or(${field} is not null and ${value} is null) as ${field}`);
    const [misfits = {}] =
      probes.length > 0 && rows > 0
        ? await this.context.session.rows<Record<string, boolean>>(`select ${probes.join(', ')} from ${file}`)
        : [];
    const values = readings.map(({ field, value }) =>
      misfits[field] ? `, coalesce(${value}::varchar, ${unescaped(field)}) as ${field}` : `, ${value} as ${field}`,
    );
    return {
      from: `(select mark${values.join('')} from ${file})`,
      fields: readings.map(({ column, field }): Field => {
        const isText = misfits[field] || column.isLoose || column.type === TEXT;
        return { header: column.name, sql: field, native: isText ? undefined : column.type, keeps: column.type };
      }),
      isMalformed: this.has(Mark.malformed) ? `mark = '${Mark.malformed}'` : undefined,
      rows,
      // What cannot be removed now goes with the scratch folder.
      release: () => fs.promises.rm(this.file).catch(() => undefined),
    };
  }
}

function readingOf(
  column: SpooledColumn,
  field: string,
): { column: SpooledColumn; field: string; readAs: string; value: string } {
  const { type = TEXT, decode, mayMisfit, isLoose } = column;
  const asText = { column, field, readAs: TEXT };
  if (type === TEXT || isLoose) return { ...asText, value: unescaped(field) };
  if (decode || mayMisfit) return { ...asText, value: decode?.(field) ?? `try_cast(${field} as ${type})` };
  return { column, field, readAs: type, value: field };
}
