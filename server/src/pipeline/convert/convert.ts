import { allOf, anyOf, letting, matches } from '../../sql/compose';
import { tidy } from '../../sql/text';
import { decimalOf, familyOf, isNumeric, TIMESTAMPTZ } from '../../sql/types';
import { exactMoment, exactTime, PLAIN_TIMESTAMP } from './moments';
import { exactFloat, exactNumber, fixedPoint } from './numbers';
import { type Reading, shown } from './reading';

const UUID = String.raw`(?i)\{?[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}\}?`;

/** DuckDB's own cast: quick, but it rounds, guesses and drops offsets. `converted` decides whether to believe it. */
export function quickCast(text: string, type: string): string {
  return `try_cast(${text} as ${type})`;
}

/** The value that `text` stands for exactly, or NULL. `quick` names its `quickCast`. Not for text columns. */
export function converted(text: string, quick: string, reading: Reading): string {
  const careful = letting('text', tidy(text), (trimmed) => exactValue(trimmed, reading));
  return `case when ${isPlain(text, quick, reading)} then ${quick} when ${text} <> '' then ${careful} end`;
}

/** The same for plain values alone. DuckDB plans it many times faster. */
export function convertedIfPlain(text: string, quick: string, reading: Reading): string {
  return `case when ${isPlain(text, quick, reading)} then ${quick} end`;
}

/** How to read what DuckDB printed for a value of another type. */
export function printedReading({ type, timezone }: Reading): Reading {
  return { type, timezone, style: familyOf(type) === 'boolean' ? 'declared' : 'inferred', formats: [] };
}

/** Whether the text is in a form that the quick cast is known to read rightly. */
function isPlain(text: string, quick: string, reading: Reading): string {
  const { type, style, formats, habits, decimal, timezone } = reading;
  const printsBack = `${quick}::varchar = ${text}`;
  if (habits?.isTyped && decimal !== ',' && formats.length === 0)
    return anyOf([printsBack, isPlain(text, quick, { ...reading, habits: { ...habits, isTyped: false } })]);
  const also = (pattern: string): string =>
    style === 'key' ? printsBack : anyOf([printsBack, matches(text, pattern)]);
  const scale = decimalOf(type)?.scale ?? 0;
  if (familyOf(type) === 'moment') {
    if (formats.some((format) => /^%Y\W%d/.test(format)) || (type === TIMESTAMPTZ && timezone)) return 'false';
    const form = type === 'DATE' ? printsBack : also(PLAIN_TIMESTAMP);
    // Leaves out `infinity`, and years that have not four digits.
    return `${form} and ${quick} between '0001-01-01' and '9999-12-31 23:59:59.999999'`;
  }
  if (familyOf(type) === 'time') return `${printsBack} and ${quick} < '24:00'`;
  if (!isNumeric(type) || (familyOf(type) === 'exact' && scale === 0)) return printsBack;
  if (decimal === ',') return 'false';
  const isPointSettled =
    style === 'declared' && habits && !decimal ? [shown(habits.point), `not ${shown(habits.comma)}`] : [];
  const whole = String.raw`-?(?:0|[1-9]\d*)`;
  if (scale > 0) return allOf([...isPointSettled, also(String.raw`${whole}(?:\.\d{1,${scale}})?`)]);
  const isShort = `strlen(${text}) <= ${type === 'FLOAT' ? 6 : 15} and ${matches(text, String.raw`${whole}(?:\.\d+)?`)}`;
  return allOf([...isPointSettled, `isfinite(${quick})`, anyOf([isShort, printsBack])]);
}

function exactValue(text: string, reading: Reading): string {
  const { type, style } = reading;
  const cast = quickCast(text, type);
  const family = style === 'key' ? 'other' : familyOf(type);
  switch (family) {
    case 'exact':
      return letting('fixed', fixedPoint(text, reading), (fixed) => exactNumber(fixed, type));
    case 'float':
      return letting('fixed', fixedPoint(text, reading), (fixed) => exactFloat(fixed, type));
    case 'moment':
      return exactMoment(text, reading);
    case 'time':
      return exactTime(text);
    case 'boolean': {
      const [yes, no] = style === 'declared' ? [", 't', 'yes', 'y', '1'", ", 'f', 'no', 'n', '0'"] : ['', ''];
      return `case when lower(${text}) in ('true'${yes}) then true when lower(${text}) in ('false'${no}) then false end`;
    }
    case 'uuid':
      return `case when ${matches(text, UUID)} then ${cast} end`;
    default:
      return `case when ${allOf([`${cast}::varchar = ${text}`, type === 'DATE' ? matches(text, PLAIN_TIMESTAMP) : 'true'])} then ${cast} end`;
  }
}
