// The exact route reads every spelling, and is slow. Once a column's habits are known, its commonest one needs no more
// than a pattern and a cast.
import { allOf, matches } from '../../sql/compose';
import { escapeRegex, literal } from '../../sql/quote';
import { decimalOf } from '../../sql/types';
import { type Reading, shown } from './reading';

const FIELDS: Record<string, string> = {
  '%Y': String.raw`[1-9]\d{3}`,
  '%m': '[01]\\d',
  '%d': '[0-3]\\d',
  '%H': String.raw`(?:[01]\d|2[0-3])`,
  '%M': '[0-5]\\d',
  '%S': '[0-5]\\d',
};

/** Gives NULL, or just what `converted` would. Nothing where the column has no such spelling. */
export function shortcut(text: string, reading: Reading): string | undefined {
  const { type, style, habits } = reading;
  if (style === 'key' || !habits) return undefined;
  const branches = type === 'DATE' || type === 'TIMESTAMP' ? moments(text, reading) : decimals(text, reading);
  return branches.length > 0 ? `case ${branches.join(' ')} end` : undefined;
}

function decimals(text: string, { type, style, decimal, habits = {} }: Reading): string[] {
  const scale = decimalOf(type)?.scale;
  const [point, comma] = [shown(habits.point), shown(habits.comma)];
  const mark = decimal ?? (style !== 'declared' ? undefined : habits.comma !== undefined ? ',' : '.');
  if (!scale || !mark || (!decimal && (habits.comma ?? habits.point) === undefined)) return [];
  const isSettled = decimal ? 'true' : mark === ',' ? `${comma} and not ${point}` : `${point} and not ${comma}`;
  const group = mark === ',' ? '.' : ',';
  const grouped = String.raw`[1-9]\d{0,2}(?:${escapeRegex(group)}\d{3})+`;
  // With a point and no groups it is plain already.
  const whole = mark === ',' ? String.raw`(?:0|[1-9]\d*|${grouped})` : grouped;
  const fits = matches(text, String.raw`-?${whole}${escapeRegex(mark)}\d{1,${scale}}`);
  const isWorthTrying = mark === ',' ? 'true' : `contains(${text}, ',')`;
  const digits = `replace(replace(${text}, '${group}', ''), ',', '.')`;
  return [`when ${allOf([isSettled, isWorthTrying, fits])} then try_cast(${digits} as ${type})`];
}

function moments(text: string, { type, formats, habits = {} }: Reading): string[] {
  const branch = (format: string, when = 'true'): string[] => {
    const pattern = escapeRegex(format).replace(/%./g, (code) => FIELDS[code] ?? '%');
    const isSimple = !pattern.includes('%') && format.includes('%Y') && (type !== 'DATE' || !/%[HMS]/.test(format));
    const parsed = `try_strptime(${text}, ${literal(format)})::${type}`;
    return isSimple ? [`when ${allOf([when, matches(text, pattern)])} then ${parsed}`] : [];
  };
  if (formats[0] !== undefined) return branch(formats[0]);
  const [dayFirst, monthFirst] = [shown(habits.dayFirst), shown(habits.monthFirst)];
  const days: [string, string][] = [['%d.%m.%Y', `${text}[3] = '.'`]];
  if (habits.dayFirst !== undefined) days.push(['%d/%m/%Y', `${dayFirst} and not ${monthFirst}`]);
  if (habits.monthFirst !== undefined) days.push(['%m/%d/%Y', `${monthFirst} and not ${dayFirst}`]);
  const clocks = type === 'DATE' ? [''] : [' %H:%M:%S', ' %H:%M'];
  return days.flatMap(([day, when]) => clocks.flatMap((clock) => branch(day + clock, when)));
}
