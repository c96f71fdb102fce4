import fs from 'node:fs';
import type { FileFormat } from '../analysis/plan';
import { Failure } from '../failure';
import { refuseTooWide } from '../limits';
import { CsvReader } from './csv/reader';
import type { SourceFile } from './files';
import { JsonReader } from './json/reader';
import { ParquetReader } from './parquet';
import type { FormatReader, Part, ReadingContext } from './part';
import { XlsxReader } from './xlsx/reader';

/** What a server sends in place of a file: a login page, or an error in HTML or XML. */
const MARKUP = /^\s*<(?:!doctype\s|!--|\?xml\s|(?:html|head|body|title|h1)[\s>])/i;
const MARKUP_BYTES = 1024;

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
    const { source } = this.context;
    const format = source.format ?? formatOf(file);
    await file.fetch?.();
    if (source.format !== 'csv' || source.header !== 'none') refuseMarkup(file);
    const reader = this.readers.get(format) ?? new READERS[format](this.context);
    this.readers.set(format, reader);
    const part = await reader.read(file, delivery).catch((error: unknown) => {
      // A regular expression takes a little stack for each, and says no more than this when it has none left.
      if (!(error instanceof RangeError && /call stack/.test(error.message))) throw error;
      throw new Failure(`${file.path} has a line past the limit of a few million quotes, escapes or empty fields.`);
    });
    refuseTooWide(file.path, part?.fields.length ?? 0);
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

/** Read as CSV, a page would be a table of one column, and replace the real one. */
function refuseMarkup(file: SourceFile): void {
  const top = Buffer.alloc(MARKUP_BYTES);
  const handle = fs.openSync(file.absolute, 'r');
  try {
    fs.readSync(handle, top);
  } finally {
    fs.closeSync(handle);
  }
  if (!MARKUP.test(top.toString())) return;
  throw new Failure(
    `${file.path} is a web page or XML, such as the error page of a download that failed. Fetch the file again; to load its lines as they are, write \`as csv header none\`.`,
  );
}
