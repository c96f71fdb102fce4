import path from 'node:path';
import { Failure } from '../../failure';
import { anyOf } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { MAX_DIGITS, TEXT } from '../../sql/types';
import { code, listed } from '../../words';
import type { Column, Edition } from '../edition';
import { writeXlsx } from './xlsx';

/** May give a remark on what it wrote. */
type Writer = (edition: Edition, file: string) => Promise<string | void>;

const WRITERS: Record<string, Writer> = { '.parquet': writeParquet, '.csv': writeCsv, '.xlsx': writeXlsx };

/** The types that DuckDB's Parquet writer rounds, wherever one stands in a nested type. Quoted names are matched to be passed over. */
const ROUNDED = /"[^"]*"|'[^']*'|\b(U?HUGEINT|INTERVAL|TIME WITH TIME ZONE)(?=$|[,)[])/g;

export function writerOf(file: string): Writer {
  const writer = WRITERS[path.extname(file).toLowerCase()];
  if (writer) return writer;
  throw new Failure('Its name must end in .parquet, .csv or .xlsx.');
}

async function writeParquet(edition: Edition, file: string): Promise<void> {
  const values = [];
  for (const column of edition.columns)
    values.push(`${await parquetValue(edition, column)} as ${identifier(column.name)}`);
  await copy(edition, values, file, 'format parquet');
}

async function parquetValue({ session, sql }: Edition, { name, type }: Column): Promise<string> {
  const value = identifier(name);
  if (/^U?HUGEINT$/.test(type)) {
    const decimal = `try_cast(${value} as decimal(${MAX_DIGITS}, 0))`;
    if ((await session.count(`${sql} where ${value} is not null and ${decimal} is null`)) === 0) return decimal;
  }
  const exact = type.replace(ROUNDED, (whole, rounded?: string) => (rounded ? TEXT : whole));
  return exact === type ? value : `${value}::${exact}`;
}

/** A CSV cannot mark a value as text without changing it. So the value stays, and the user is told. */
async function writeCsv(edition: Edition, file: string): Promise<string | void> {
  const { session, columns, sql } = edition;
  await copy(
    edition,
    columns.map(({ name }) => identifier(name)),
    file,
    'format csv, header',
  );
  const texts = columns.filter(({ type }) => type === TEXT).map(({ name }) => name);
  if (texts.length === 0) return;
  const isFormula = (value: string): string =>
    `if(${anyOf(['=', '+', '-', '@'].map((sign) => `starts_with(${value}, '${sign}')`))}, regexp_matches(${value}, '^=|[a-zA-Z(]'), false)`;
  const [found] = await session.rows<{ flags: (boolean | null)[] }>(
    `select [${texts.map((name) => `bool_or(${isFormula(identifier(name))})`).join(', ')}] as flags from ${sql}`,
  );
  const risky = texts.filter((_, at) => found?.flags[at]).map(code);
  if (risky.length > 0)
    return `A spreadsheet would take some text in ${listed(risky)} for a formula; publish to .xlsx for one`;
}

async function copy({ session, sql }: Edition, values: string[], file: string, options: string): Promise<void> {
  await session.run(
    `copy (select ${values.join(', ')} from ${sql}) to ${literal(file)} (${options}, use_tmp_file false)`,
  );
}
