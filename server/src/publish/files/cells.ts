// A sheet's cells as XML, worked out by DuckDB. A value is a number or a date only if Excel holds it exactly.
import { identifier } from '../../sql/quote';
import { decimalOf, familyOf, MAX_DIGITS } from '../../sql/types';
import type { Column } from '../edition';

const EXACT_DIGITS = 15;
/** Excel shows no more decimal places. */
const MOST_PLACES = 30;
const DAY_MICROSECONDS = 86_400_000_000;
/** Day 0 of Excel's calendar. That has a 29 February 1900, and other programs do not, so dates agree only from March. */
const EPOCH = '1899-12-30';

const TEXT_FORMAT = '@';
const MOMENT_FORMATS = {
  date: 'yyyy-mm-dd',
  timestamp: 'yyyy-mm-dd hh:mm:ss',
  time: 'hh:mm:ss',
};
const MILLISECONDS = '.000';

/** A cell's style is the place of its number format here. */
export const NUMBER_FORMATS = [
  'General',
  TEXT_FORMAT,
  ...Object.values(MOMENT_FORMATS),
  MOMENT_FORMATS.timestamp + MILLISECONDS,
  MOMENT_FORMATS.time + MILLISECONDS,
  ...Array.from({ length: MOST_PLACES + 1 }, (_, places) => formatWith(places)),
];

/** The code points that XML cannot hold, or would read as another. */
const UNWRITABLE = String.raw`\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}`;

/** SQL for what follows `<c r="A1"`. It is NULL for NULL. */
export function cellOf({ name, type }: Column): string {
  const value = identifier(name);
  const text = `${value}::varchar`;
  const number = (isExact: string, format: string, stored: string): string =>
    `case when ${isExact} then ' s="' || ${format} || '"><v>' || ${stored} || '</v></c>' else ${inlineCell(text)} end`;

  if (type === 'BOOLEAN') return `' t="b"><v>' || ${value}::integer || '</v></c>'`;
  if (familyOf(type) === 'float')
    return number(`${value} = 0 or abs(${value}::double) between 1e-307 and 9.99e307`, styleOf('General'), text);
  if (familyOf(type) === 'exact') {
    const { precision = MAX_DIGITS, scale = 0 } = decimalOf(type) ?? {};
    const isExact = `length(${text}) <= ${EXACT_DIGITS} or
      (abs(${value}::double) < 1e${EXACT_DIGITS} and length(trim(replace(${text}, '.', ''), '-0')) <= ${EXACT_DIGITS})`;
    return number(precision <= EXACT_DIGITS ? 'true' : isExact, styleOf(formatWith(scale)), text);
  }
  const isInCalendar = `${value} >= date '1900-03-01' and ${value} < date '10000-01-01'`;
  if (type === 'DATE') return number(isInCalendar, styleOf(MOMENT_FORMATS.date), `(${value} - date '${EPOCH}')`);
  if (type !== 'TIMESTAMP' && type !== 'TIME') return textCell(text);

  const [format, start, isInRange] =
    type === 'TIME'
      ? [MOMENT_FORMATS.time, `time '00:00:00'`, `${value} < time '24:00:00'`]
      : [MOMENT_FORMATS.timestamp, `timestamp '${EPOCH}'`, isInCalendar];
  const microseconds = `date_diff('microseconds', ${start}, ${value})`;
  return number(
    `if(${isInRange}, ${microseconds} % 1000 = 0, false)`,
    `if(${microseconds} % 1000000 = 0, ${styleOf(format)}, ${styleOf(format + MILLISECONDS)})`,
    `(${microseconds} / ${DAY_MICROSECONDS})`,
  );
}

/** An inline string is never read as a formula, and its format keeps it text when someone edits it. */
function inlineCell(xml: string): string {
  return `' s="${styleOf(TEXT_FORMAT)}" t="inlineStr"><is><t xml:space="preserve">' || ${xml} || '</t></is></c>'`;
}

export function textCell(text: string): string {
  const marked = `replace(replace(replace(${text}, '&', '&amp;'), '<', '&lt;'), '>', '&gt;')`;
  // Spreadsheets read `_x0041_` as `A`, so such a `_` is itself written in that way.
  const shielded = `regexp_replace(${marked}, '_(x[0-9a-fA-F])', '_x005F_\\1', 'g')`;
  const escaped = `list_reduce(list_distinct(regexp_extract_all(${text}, '[${UNWRITABLE}]')),
    lambda _xml, _odd: replace(_xml, _odd, printf('_x%04X_', ord(_odd))), ${shielded})`;
  return inlineCell(`if(regexp_matches(${text}, '[&<>${UNWRITABLE}]|_x'), ${escaped}, ${text})`);
}

function formatWith(places: number): string {
  return places > 0 ? `0.${'0'.repeat(Math.min(places, MOST_PLACES))}` : '0';
}

function styleOf(format: string): string {
  return String(NUMBER_FORMATS.indexOf(format));
}
