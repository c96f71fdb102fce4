import { lookUp, oneOf } from '../../sql/compose';
import { literal, pathLiteral } from '../../sql/quote';
import type { Scratch } from '../../warehouse/scratch';
import type { Part, Scan } from '../part';
import { Transcript } from '../transcript';

const DEFAULT_LINE_BYTES = 2_000_000;
const SMALL_BUFFER_BYTES = 2_100_000;
const LINES_BUFFER_BYTES = 16_000_000;
const LARGE_BUFFER_BYTES = 32_000_000;

/** Detection is off, and strict mode on: DuckDB reads the file just so, or fails. */
const STRICT = `header = false, auto_detect = false, strict_mode = true, hive_partitioning = false, compression = 'none'`;

function dialect(delimiter: string): string {
  return `${STRICT}, delim = ${literal(delimiter)}, quote = '"', escape = '"'`;
}

export function fieldName(index: number): string {
  return `field${index + 1}`;
}

function fieldsSql(types: (string | undefined)[]): string {
  return Array.from(types, (type, index) => `${fieldName(index)}: ${literal(type ?? 'varchar')}`).join(', ');
}

/**
 * A thread takes a quarter of a buffer at a time. DuckDB copies the rows of small pieces again to merge them, and large
 * ones leave a core idle at the end.
 */
function bufferBytes(parts: Part[]): number {
  // Files are only sampled until they have been proved, and a sample would wait for the whole of a large buffer.
  if (!parts.some(({ fields }) => fields.some(({ native }) => native))) return SMALL_BUFFER_BYTES;
  const bytes = parts.reduce((sum, { file }) => sum + file.size, 0) / parts.length;
  return Math.round(Math.min(Math.max(bytes / 2, SMALL_BUFFER_BYTES), LARGE_BUFFER_BYTES));
}

export function linesSql(path: string, skip: number): string {
  return `select line from read_csv(${pathLiteral(path)}, ${STRICT}, skip = ${skip}, buffer_size = ${LINES_BUFFER_BYTES}, delim = '', quote = '', escape = '', columns = {line: 'varchar'})`;
}

/** Reads the files where they are. It leaves `_line` empty: rows keep their order, and are counted once they are staged. */
export function inPlaceScan(delimiter: string, types: (string | undefined)[], skip: number): Scan {
  return {
    sql: (parts) => {
      const paths = parts.map(({ file }) => pathLiteral(file.absolute)).join(', ');
      const delivery = lookUp(
        'file_index::integer',
        parts.map(({ delivery }, index) => [index, String(delivery)]),
      );
      return `select ${delivery} as _file, null::bigint as _line, null::varchar as _aside, null::varchar as _text, *
        from read_csv([${paths}], ${dialect(delimiter)}, skip = ${skip}, buffer_size = ${bufferBytes(parts)}, columns = {${fieldsSql(types)}})`;
    },
  };
}

/** Reads records that were copied out with their origin in front. */
export class TranscriptScan implements Scan {
  private readonly transcript: Transcript;

  constructor(
    scratch: Scratch,
    private readonly delimiter: string,
    private readonly width: number,
    /** A `small` one is cut into small pieces, so that it too keeps several threads busy. */
    private readonly kind: 'parallel' | 'small' | 'serial',
  ) {
    this.transcript = new Transcript(scratch.newPath('csv'));
  }

  /** `record` is well-formed, and of the right width. */
  row(delivery: number, line: number, record: string): void {
    const between = this.delimiter;
    this.transcript.write(`${delivery}${between}${line}${between}${between}${between}${record}`);
  }

  cells(delivery: number, line: number, cells: string[]): void {
    this.row(delivery, line, this.record(cells, this.width));
  }

  aside(delivery: number, line: number, kind: 'skipped' | 'malformed', text: string): void {
    this.transcript.write(this.record([String(delivery), String(line), kind, text], this.width + 4));
  }

  sql(parts: Part[]): string {
    const { path, longestBytes } = this.transcript.flush();
    const room =
      longestBytes > DEFAULT_LINE_BYTES
        ? `, max_line_size = ${longestBytes}, buffer_size = ${longestBytes * 2}`
        : this.kind === 'small'
          ? `, buffer_size = ${SMALL_BUFFER_BYTES}`
          : '';
    const columns = `_file: 'integer', _line: 'bigint', _aside: 'varchar', _text: 'varchar', ${fieldsSql(new Array<undefined>(this.width))}`;
    return `select *
      from read_csv(${pathLiteral(path)}, ${dialect(this.delimiter)}, new_line = '\\n'${room}, parallel = ${this.kind !== 'serial'}, columns = {${columns}})
      where ${oneOf(
        '_file',
        parts.map(({ delivery }) => delivery),
      )}`;
  }

  private record(cells: string[], width: number): string {
    return Array.from({ length: width }, (_, index) => `"${cells[index]?.replaceAll('"', '""') ?? ''}"`).join(
      this.delimiter,
    );
  }
}
