import { letting, matches } from '../../sql/compose';
import { escapeRegex, literal } from '../../sql/quote';
import { decimalOf, familyOf } from '../../sql/types';
import { type Reading, shown } from './reading';

type Mark = '.' | ',';

const GAPS = String.raw` '\x{2019}\x{a0}\x{202f}`;
const MINUS = String.raw`\-\x{2212}`;
const SPACE = String.raw`[ \x{a0}\x{202f}]?`;
const EXPONENT = String.raw`(?:[eE][-+]?\d{1,3})?`;
const LEAD = String.raw`[1-9]\d{0,2}`;
export const ANY_CURRENCY = String.raw`\p{Sc}`;

/** The digits of a declared number whose decimal mark is `mark`. */
function spelled(mark: Mark): string {
  const [decimal, group] = mark === '.' ? ['\\.', ','] : [',', '\\.'];
  const lakhs = mark === '.' ? String.raw`|[1-9]\d?(?:,\d\d)+,\d{3}` : '';
  const whole = String.raw`\d+|${LEAD}(?:${group}\d{3})+|${LEAD}(?:[${GAPS}]\d{3})+${lakhs}`;
  return String.raw`(?:(?:${whole})(?:${decimal}\d+)?|${decimal}\d+${mark === '.' ? '|\\d+\\.' : ''})${EXPONENT}`;
}

/** A number that loses nothing by being one. Its thousands may be grouped only where the source names its mark. */
function lossless(stated: Mark | undefined): string {
  const [decimal, group] = stated === ',' ? [',', '\\.'] : ['\\.', ','];
  const grouped = stated
    ? String.raw`|${LEAD}(?:${group}\d{3})+(?:${decimal}\d+)?|${LEAD}(?:[${GAPS}]\d{3})+${decimal}\d+`
    : '';
  return String.raw`-?(?:(?:0|[1-9]\d*)(?:${decimal}\d+)?|${decimal}\d+${grouped})${EXPONENT}`;
}

/** Digits with a sign and a currency, in the places where people put them. */
function framed(digits: string, currency: string | undefined): string {
  const amount = currency ? `(?:(?:${currency}${SPACE})?${digits}|${digits}${SPACE}${currency})` : digits;
  const signInside = currency ? String.raw`|${currency}${SPACE}(?:[${MINUS}]${digits}|\(${digits}\))` : '';
  return String.raw`(?:[${MINUS}+]${SPACE})?${amount}|${amount}${SPACE}-|\(${SPACE}${amount}${SPACE}\)${signInside}`;
}

/** `1,234` and `1.234` each have two readings. */
export function hasTwoReadings(text: string, currency: string | undefined): string {
  return matches(text, framed(String.raw`${LEAD}[.,]\d{3}`, currency));
}

/** The decimal mark under which a text is a number; the point for one that has no mark. */
export function markOf(text: string, currency: string | undefined): string {
  return `case when ${matches(text, framed(spelled('.'), currency))} then '.' when ${matches(text, framed(spelled(','), currency))} then ',' end`;
}

function allowedMark(text: string, { type, style, decimal, habits, isOpenMinded }: Reading): string {
  if (style !== 'declared') {
    // `1.000` would pass for a whole number before the learner could look at it.
    const isDoubtful =
      habits && !decimal && familyOf(type) === 'exact' && !decimalOf(type)?.scale
        ? hasTwoReadings(text, undefined)
        : 'false';
    return `case when ${matches(text, lossless(decimal))} and not ${isDoubtful} then ${literal(decimal ?? '.')} end`;
  }
  const currency = habits?.currency && escapeRegex(habits.currency);
  if (decimal)
    return `case when ${hasTwoReadings(text, currency)} then ${literal(decimal)} else ${markOf(text, currency)} end`;
  const [point, comma] = [shown(habits?.point), shown(habits?.comma)];
  const isPlain = `case when ${matches(text, framed(spelled('.'), currency))} then case when ${point} or not regexp_matches(${text}, '[.,]') then '.' end`;
  const isComma =
    habits?.comma === undefined ? '' : `when ${comma} and ${matches(text, framed(spelled(','), currency))} then ','`;
  return `case when ${hasTwoReadings(text, currency)}
    then case when not ${comma} and (${point} or contains(${text}, '.')) then '.' when ${comma} and not ${point} then ',' end
    else ${isOpenMinded ? markOf(text, currency) : `${isPlain} ${isComma} end`} end`;
}

/** A trimmed text as a plain fixed-point number, such as `-1234.50`, or NULL where it is no number. */
export function fixedPoint(text: string, reading: Reading): string {
  const body = `regexp_extract(${text}, ${literal(String.raw`[.,]?\d[\d.,${GAPS}]*${EXPONENT}`)})`;
  const digits = `case ${allowedMark(text, reading)}
    when '.' then translate(${body}, ${literal(`E, '’\u00a0\u202f`)}, 'e')
    when ',' then translate(${body}, ${literal(`E,. '’\u00a0\u202f`)}, 'e.') end`;
  const sign = `if(regexp_matches(${text}, '(^|[^eE])[-−(]'), '-', '')`;
  return `${sign} || ${letting('digits', digits, withoutExponent)}`;
}

/** Moves the point by hand: a cast would round. */
function withoutExponent(number: string): string {
  const mantissa = `split_part(${number}, 'e', 1)`;
  const zeros = `repeat('0', abs(split_part(${number}, 'e', 2)::integer))`;
  const point = `strlen(split_part(${mantissa}, '.', 1)) + split_part(${number}, 'e', 2)::integer + strlen(${zeros})`;
  const moved = letting(
    'moved',
    `{digits: ${zeros} || replace(${mantissa}, '.', '') || ${zeros}, point: ${point}}`,
    (at) => `left(${at}.digits, ${at}.point) || '.' || rtrim(substr(${at}.digits, ${at}.point + 1), '0')`,
  );
  return `case when contains(${number}, 'e') then ${moved} else ${number} end`;
}

export function wholeDigits(fixed: string): string {
  return `ltrim(split_part(${fixed}, '.', 1), '-0')`;
}

export function fractionDigits(fixed: string): string {
  return `split_part(${fixed}, '.', 2)`;
}

/** The value of a fixed-point text in an integer or decimal type, where it has just that value there. */
export function exactNumber(fixed: string, type: string): string {
  const fraction = `rtrim(${fractionDigits(fixed)}, '0')`;
  const bare = `if(${fixed}[1] = '-', '-0', '0') || ${wholeDigits(fixed)} || rtrim('.' || ${fraction}, '.')`;
  return `case when strlen(${fraction}) <= ${decimalOf(type)?.scale ?? 0} then try_cast(${bare} as ${type}) end`;
}

/** The float that a fixed-point text stands for, where it prints back with the same digits. */
export function exactFloat(fixed: string, type: string): string {
  const digitsOf = (text: string): string => `trim(translate(split_part(${text}, 'e', 1), '-.', ''), '0')`;
  return letting('number', `{value: try_cast(${fixed} as ${type}), digits: ${digitsOf(fixed)}}`, (number) => {
    const printed = `printf('%.' || least(greatest(strlen(${number}.digits) - 1, 0), 60) || 'e', ${number}.value::double)`;
    return `case when isfinite(${number}.value) and ${number}.digits in (${digitsOf(`${number}.value::varchar`)}, ${digitsOf(printed)}) then ${number}.value end`;
  });
}
