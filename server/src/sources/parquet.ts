import { Failure } from '../failure';
import { lookUp } from '../sql/compose';
import { pathLiteral } from '../sql/quote';
import { EngineError } from '../warehouse/session';
import { withoutCopies } from './fetch';
import type { SourceFile } from './files';
import type { FormatReader, Part, ReadingContext, Scan } from './part';
import { typedField, withMark } from './typed-field';

export class ParquetReader implements FormatReader {
  private readonly scans = new Map<string, Scan>();

  constructor(private readonly context: ReadingContext) {}

  async read(file: SourceFile, delivery: number): Promise<Part> {
    const columns = await this.context.session.describe(`from ${readSql([file])}`).catch((error: unknown) => {
      throw error instanceof EngineError
        ? new Failure(`${file.path} cannot be read as Parquet: ${withoutCopies(error.message, [file])}`)
        : error;
    });
    const fields = columns.map(({ name, type }, index) =>
      withMark(typedField(name, type, `field${index + 1}`), this.context.source.decimal),
    );
    const shape = JSON.stringify(columns);
    const scan = this.scans.get(shape) ?? this.newScan(fields.map((_, index) => `field${index + 1}`));
    this.scans.set(shape, scan);
    return { file, delivery, format: 'parquet', fields, scan };
  }

  private newScan(names: string[]): Scan {
    const { rowLimit } = this.context;
    return {
      sql: (parts) => {
        const delivery = lookUp(
          'file_index::integer',
          parts.map(({ delivery }, index) => [index, String(delivery)]),
        );
        return `select ${delivery} as _file, file_row_number + 1 as _line, null::varchar as _aside, null::varchar as _text, *
          from ${readSql(parts.map(({ file }) => file))} as parquet(${names.join(', ')})
          ${rowLimit === undefined ? '' : `where file_row_number < ${rowLimit}`}`;
      },
    };
  }
}

function readSql(files: SourceFile[]): string {
  return `read_parquet([${files.map(({ absolute }) => pathLiteral(absolute)).join(', ')}], hive_partitioning = false)`;
}
