import { isOneOf, VALUE_OPTIONS } from '../../syntax/keywords';
import { clausesOf, type FileOption } from '../../syntax/tree';
import { isEncoding, TIME_ZONES } from '../catalog';
import { error, repeatsIn, withNearest, type Diagnostic } from '../diagnostic';
import { delimiterOf, timeZoneOf } from '../lower';
import type { LoadScope } from '../scope';
import { lacks } from './clauses';

export const USUAL_ENCODINGS = [
  'utf-8',
  'utf-16',
  'windows-1252',
  'windows-1250',
  'windows-1251',
  'iso-8859-1',
  'latin1',
  'shift_jis',
];

export function* checkFileOptions(load: LoadScope): Iterable<Diagnostic> {
  for (const { kind, source } of clausesOf(load.node, 'from', 'keys from')) {
    const isFile = !(source.table ?? source.query ?? source.remote);
    const options = source.options.filter(({ name }) => isFile || isOneOf(VALUE_OPTIONS, name));
    for (const option of repeatsIn(options, ({ name }) => name)) {
      const advice = 'texts' in option ? 'List its values with commas between them.' : 'Remove one of them.';
      yield error('repeated-option', option, `\`${option.name}\` is given twice. ${advice}`);
    }
    for (const option of options) {
      const problem = problemOf(option);
      if (problem) yield error('invalid-option', option, problem);
      yield* checkName(option);
      if (kind === 'from' && option.name === 'header' && option.line?.value === 'none' && lacks(load, 'column')) {
        yield error(
          'columns-needed',
          option,
          'With `header none`, add a `column` clause for each field, in the order of the file.',
        );
      }
    }
  }
}

function* checkName(option: FileOption): Iterable<Diagnostic> {
  const value = 'text' in option ? option.text?.value : undefined;
  if (value === undefined) return;
  const unknown = (what: string): Diagnostic => error('invalid-option', option, `There is no ${what} \`${value}\`.`);
  if (option.name === 'encoding' && !isEncoding(value))
    yield withNearest(unknown('encoding'), value, USUAL_ENCODINGS, 'Files from Windows are often `windows-1252`.');
  if (option.name === 'timezone' && !timeZoneOf(value))
    yield withNearest(unknown('time zone'), value, TIME_ZONES, 'Name one such as `Europe/Berlin`.');
}

function problemOf(option: FileOption): string | undefined {
  if (option.name === 'header') {
    const line = option.line?.value ?? 'none';
    return line === 'none' || isCount(line, 1) ? undefined : '`header` takes the number of a line, from 1, or `none`.';
  }
  if (option.name === 'footer') {
    return isCount(option.lines?.value ?? 0, 0) ? undefined : '`footer` takes a whole number of lines.';
  }
  const value = 'text' in option ? option.text?.value : undefined;
  if (value === undefined) return undefined;
  switch (option.name) {
    case 'delimiter':
      return /^[^"\r\n]$/u.test(delimiterOf(value))
        ? undefined
        : "A delimiter is one character, other than a double quote. For a tab, write `'tab'`.";
    case 'decimal':
      return value === '.' || value === ',' ? undefined : "`decimal` takes `'.'` or `','`.";
    case 'encoding':
    case 'timezone':
      return undefined;
    default:
      return value === '' ? `\`${option.name}\` is empty.` : undefined;
  }
}

function isCount(value: number, least: number): boolean {
  return Number.isSafeInteger(value) && value >= least;
}
