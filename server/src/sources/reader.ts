import type { FileFormat } from '../analysis/plan';
import { Failure } from '../failure';
import { number } from '../words';
import { CsvReader } from './csv/reader';
import type { SourceFile } from './files';
import { JsonReader } from './json/reader';
import { ParquetReader } from './parquet';
import type { FormatReader, Part, ReadingContext } from './part';
import { XlsxReader } from './xlsx/reader';

const MOST_COLUMNS = 5000;

const READERS: Record<FileFormat, new (context: ReadingContext) => FormatReader> = {
  csv: CsvReader,
  json: JsonReader,
  parquet: ParquetReader,
  xlsx: XlsxReader,
};

/** Any other ending is CSV or its kin. */
const FORMATS_BY_ENDING: Record<string, FileFormat> = {
  json: 'json',
  jsonl: 'json',
  ndjson: 'json',
  parquet: 'parquet',
  pq: 'parquet',
  xlsx: 'xlsx',
  xlsm: 'xlsx',
};

const UNREAD_ENDINGS = ['xls', 'xlsb', 'ods', 'numbers', 'zip', '7z', 'bz2', 'xz', 'zst', 'pdf', 'sas7bdat', 'qvd'];

/** Reads files of any format. The files that one reader reads share their transcripts. */
export class SourceReader {
  private readonly readers = new Map<FileFormat, FormatReader>();

  constructor(private readonly context: ReadingContext) {}

  /** Nothing for a file that holds neither a header nor rows. */
  async read(file: SourceFile, delivery: number): Promise<Part | undefined> {
    if (file.size === 0) return undefined;
    const format = this.context.source.format ?? formatOf(file);
    await file.fetch?.();
    const reader = this.readers.get(format) ?? new READERS[format](this.context);
    this.readers.set(format, reader);
    const part = await reader.read(file, delivery);
    if (part && part.fields.length > MOST_COLUMNS) {
      throw new Failure(
        `${file.path} has ${number(part.fields.length)} columns, and the limit is ${number(MOST_COLUMNS)}.`,
      );
    }
    return part;
  }
}

function formatOf(file: SourceFile): FileFormat {
  const ending = /\.(\w+)$/.exec(file.name.toLowerCase().replace(/\.gz$/, ''))?.[1] ?? '';
  if (UNREAD_ENDINGS.includes(ending)) {
    throw new Failure(
      `${file.path} is a .${ending} file, which Loadspec does not read. Save it as xlsx or CSV, or name its real kind with \`as\`.`,
    );
  }
  return Object.hasOwn(FORMATS_BY_ENDING, ending) ? (FORMATS_BY_ENDING[ending] ?? 'csv') : 'csv';
}
