import type { FileSource } from '../analysis/plan';
import { Failure } from '../failure';
import type { Scratch } from '../warehouse/scratch';
import type { Session } from '../warehouse/session';
import type { SourceFile } from './files';

/** The `_line` of a sampled row that was reached without counting the lines above it. */
export const UNKNOWN_LINE = 0;

export interface Field {
  header: string;
  /** Reads it from the part's scan. */
  sql: string;
  /** The type that `sql` gives, where it is no text as people write it. */
  native?: string;
  /** The type that it keeps unless the spec says otherwise. */
  keeps?: string;
  /** Reads it as JSON, where that differs from reading it as text. */
  asJson?: string;
}

/** Reads the rows of the parts that share it. */
export interface Scan {
  /**
   * A query with the fields, and `_file` (the delivery), `_line`, `_aside` (`skipped` or `malformed` for what is no row)
   * and `_text` (of such a line).
   */
  sql(parts: Part[]): string;
}

/** What has been found out about a file that is read in place. It is final once all its steps are taken. */
export interface Proof {
  /** Whether each line is one row of the right width. */
  isRegular: boolean;
  rows: number;
  /** For each field, the type in whose printed form all its values are. */
  types: (string | undefined)[];
}

/** A large CSV file that DuckDB reads in place, on the assumption that each line is one row. */
export interface InPlace {
  /** The lines before the first row. */
  skip: number;
  prove(wanted: (string | undefined)[], onDoubt: () => void): { proof: Proof; steps: AsyncGenerator<void> };
  /** The same part with proven fields read as their types. */
  typed(types: (string | undefined)[]): Part;
}

/** A large CSV file, most of whose lines are one row each. */
export interface Lines {
  delimiter: string;
  /** The lines before the first row. */
  skip: number;
  /** A query with each `line` after those, as text. */
  sql: string;
  /** How many those are, where the file has been cut into records. */
  count?: number;
  /** The same part with only these lines, given in rising order. Nothing if they are not whole rows, or `sql` should not have given `total`. */
  only: (lines: number[], total?: number) => Promise<Part | undefined>;
}

/** One file, ready for DuckDB to read. */
export interface Part {
  file: SourceFile;
  delivery: number;
  /** CSV and sheets have a header and padded values; JSON has neither, and Parquet has typed ones. */
  format: 'csv' | 'xlsx' | 'json' | 'parquet' | 'table';
  fields: Field[];
  scan: Scan;
  inPlace?: InPlace;
  lines?: Lines;
  /** The first lines of the rows that have several. */
  spanning?: number[];
  /** A load's table is stored in any order, and its `_line` is that in which the rows came. */
  isUnordered?: boolean;
}

export interface HeaderClues {
  /** The names that the spec gives the fields under `header none`. */
  declared: string[];
  /** Whether a line has all the columns that the load needs. Absent where it needs none. */
  hasNeeded?: (headers: string[]) => boolean;
  /** The same for the columns that it had before. */
  hasKnown?: (headers: string[]) => boolean;
}

export interface ReadingContext {
  source: FileSource;
  session: Session;
  scratch: Scratch;
  clues: HeaderClues;
  notify: (notice: string) => void;
  /** Files that turned out not to have one row on each line, and those whose lines cannot even be told apart. */
  uneven?: ReadonlySet<string>;
  irregular?: ReadonlySet<string>;
  /** Whether a single thread must read the copies of CSV files. */
  isSerial?: boolean;
  /** Read only about this many rows of each file. */
  rowLimit?: number;
  /** Whether those rows may come from all over a large file, at the price of an `UNKNOWN_LINE`. */
  isSample?: boolean;
}

export interface FormatReader {
  /** Nothing for a file that holds neither a header nor rows. */
  read(file: SourceFile, delivery: number): Promise<Part | undefined>;
}

/** A file does not tell how to read it. Each of `choices` might get past that; `width` is how many fields it has, where known. */
export class OptionNeeded extends Failure {
  constructor(
    message: string,
    readonly choices: Partial<FileSource>[],
    readonly width = 0,
  ) {
    super(message);
  }
}

export class FileChanged extends Failure {
  constructor(path: string) {
    super(`${path} changed while it was being read. Run the load again when the file is complete.`);
  }
}
