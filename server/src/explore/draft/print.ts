import type { FileSource } from '../../analysis/plan';
import { typeAsWritten } from '../../sql/types';
import { format } from '../../syntax/format/format';
import { RESERVED_WORDS } from '../../syntax/keywords';
import type { DraftColumn, DraftLoad } from './model';

const COMMENT_WIDTH = 110;

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function nameAsWritten(name: string): string {
  return RESERVED_WORDS.has(name) || name === 'optional' || !/^\p{L}/u.test(name) ? `"${name}"` : name;
}

export function printSpec(loads: DraftLoad[], head = ''): string {
  const text = head + loads.map(printLoad).join('');
  return format(text) ?? text;
}

function printLoad({
  name,
  source,
  remote,
  strategy,
  key,
  date,
  columns,
  deletesLimit,
  remarks,
  suggestions,
}: DraftLoad): string {
  const identity = [
    `from ${remote ?? printSource(source)}`,
    `strategy ${strategy}`,
    key.length > 0 &&
      `key ${key.map(({ column, optional }) => `${optional ? 'optional ' : ''}${nameAsWritten(column)}`).join(', ')}`,
    date && `date ${nameAsWritten(date)}`,
    deletesLimit && `limit deletes ${deletesLimit}%`,
  ].filter((clause) => typeof clause === 'string');
  const rules = suggestions.length > 0 ? ['Clauses to consider:', ...suggestions].map((line) => `-- ${line}`) : [];
  const blocks = [identity, printColumns(columns), rules]
    .filter(({ length }) => length > 0)
    .map((lines) => lines.map((line) => `${line}\n`).join(''));
  return `${remarks
    .flatMap(wrapped)
    .map((line) => `-- ${line}\n`)
    .join('')}load ${nameAsWritten(name)} {\n${blocks.join('\n')}}\n`;
}

function printSource({ scope, path, sheet, at, encoding, header, ragged, decimal, nulls, except }: FileSource): string {
  const option = (word: string, ...values: (string | undefined)[]): string | false =>
    values[0] !== undefined && `${word} ${values.map((value) => quoted(value ?? '')).join(', ')}`;
  const options = [
    option('sheet', sheet),
    option('at', at),
    option('encoding', encoding),
    header && `header ${header}`,
    ragged && 'ragged',
    option('decimal', decimal),
    option('null', ...nulls),
    option('except', ...except),
  ];
  return [scope, quoted(path), ...options].filter(Boolean).join(' ');
}

function printColumns(columns: DraftColumn[]): string[] {
  return columns.map(({ name, type, presence, formats, headers, remark }) => {
    const words = [
      type && typeAsWritten(type),
      presence,
      formats.length > 0 && `format ${formats.map(quoted).join(', ')}`,
      headers.length > 0 && `from ${headers.map((header) => `"${oneLine(header).replaceAll('"', '""')}"`).join(', ')}`,
      remark && `-- ${oneLine(remark)}`,
    ];
    return ['column', nameAsWritten(name), ...words].filter(Boolean).join(' ');
  });
}

/** A line break in a name would end the comment that it stands in. */
function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');
}

function wrapped(remark: string): string[] {
  return oneLine(remark).match(new RegExp(`\\S.{0,${COMMENT_WIDTH}}(?=\\s|$)|\\S+`, 'g')) ?? [];
}
