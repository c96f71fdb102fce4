// SQLite keeps any value in any column, so each is checked against the column's declared type.
import { decimalOf, TEXT } from '../../../sql/types';
import { decimalType, LOOSE_DECIMAL } from '../remote-rows';
import { escaped, MISFIT, type SpooledColumn } from '../spool';
import { AS_BLOB, AS_JSON, type EncodedColumn, startsWithDay, textField } from '../spool-rows';

/** A text whose bytes are no UTF-8 is a `Buffer`. */
export type Value = bigint | number | string | Uint8Array;

const DECLARED: [words: RegExp, type: string][] = [
  [/^(UNSIGNED )?(TINY|SMALL|MEDIUM|BIG ?)?INT(EGER|\d+)?\b/, 'BIGINT'],
  [/CHAR|CLOB|TEXT/, TEXT],
  [/BLOB|BINARY/, 'BLOB'],
  [/REAL|FLOA|DOUB/, 'DOUBLE'],
  [/^BOOL/, 'BOOLEAN'],
  [/^(DATETIME|TIMESTAMP)/, 'TIMESTAMP'],
  ...['DATE', 'TIME', 'JSON', 'UUID'].map((type): [RegExp, string] => [new RegExp(`^${type}\\b`), type]),
];
const CLOCK = String.raw`((?:[01]\d|2[0-3]):[0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?`;
const TIME = new RegExp(`^${CLOCK}$`);
const MOMENT = new RegExp(
  String.raw`^(\d{4}-\d\d-\d\d)(?:[T ]${CLOCK} ?(Z|UTC|[-+](?:0\d|1[0-4])(?::?[0-5]\d)?)?)?$`,
  'i',
);
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function typeOf(declared?: string | null): Pick<SpooledColumn, 'type' | 'isLoose'> {
  const words = (declared ?? '').toUpperCase();
  const [decimal, precision, scale = 0] =
    /^(?:NUMERIC|DECIMAL)\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\))?/.exec(words) ?? [];
  if (decimal) return precision ? decimalType(Number(precision), Number(scale)) : LOOSE_DECIMAL;
  return { type: DECLARED.find(([pattern]) => pattern.test(words))?.[1] };
}

/** A time in any of the ISO spellings as DuckDB prints it, in UTC. Such texts sort by time. */
function momentOf(text: string): string | undefined {
  const [, day, clock = '00:00', second = '00', fraction = '', zone] = MOMENT.exec(text) ?? [];
  if (!day || !startsWithDay(day)) return undefined;
  const offset = zone && /^[-+]/.test(zone) ? zone.replace(':', '').padEnd(5, '0').replace(/..$/, ':$&') : undefined;
  const minute = offset
    ? new Date(`${day}T${clock}${offset}`).toISOString().slice(0, 16).replace('T', ' ')
    : `${day} ${clock}`;
  const utc = `${minute}:${second}${`.${fraction.slice(0, 6)}`.replace(/\.?0*$/, '')}`;
  return startsWithDay(utc) ? utc : undefined;
}

/** The shortest spelling, with no exponent. */
function spelled(value: bigint | number): string {
  const text = String(value);
  return text.includes('e')
    ? value.toLocaleString('en-US', { useGrouping: false, maximumSignificantDigits: 21 })
    : text;
}

/** Gives a value's text for a cast to the type, or nothing if the type cannot hold it. Dates come in UTC. */
export function fitter(type: string): (value: Value) => string | undefined {
  const { precision, scale } = decimalOf(type) ?? { precision: 18, scale: 0 };
  const fraction = scale > 0 ? String.raw`(\.\d{1,${scale}})?` : '';
  const digits = new RegExp(String.raw`^-?\d{1,${precision - scale}}${fraction}$`);
  const ofText = (fit: (text: string) => string | undefined) => (value: Value) =>
    typeof value === 'string' ? fit(value) : undefined;
  switch (type) {
    case 'DOUBLE':
      return (value) =>
        typeof value === 'number' || (typeof value === 'bigint' && Number.isSafeInteger(Number(value)))
          ? String(value)
          : undefined;
    case 'BOOLEAN':
      return (value) => (value === 0n || value === 1n ? String(value) : undefined);
    case 'TIMESTAMP':
      return ofText(momentOf);
    case 'DATE':
      return ofText((text) => {
        const day = text.slice(0, 10);
        return momentOf(text) === `${day} 00:00:00` && !/[1-9]/.test(text.slice(10)) ? day : undefined;
      });
    case 'TIME':
      return ofText((text) => (TIME.test(text) ? text.slice(0, 15) : undefined));
    case 'UUID':
      return ofText((text) => (UUID.test(text) ? text.toLowerCase() : undefined));
    default:
      return (value) => {
        if (typeof value === 'bigint' && type === 'BIGINT') return String(value);
        const text = typeof value === 'bigint' || typeof value === 'number' ? spelled(value) : '';
        return digits.test(text) ? text : undefined;
      };
  }
}

function anyField(value: Value): string {
  if (typeof value === 'string') return escaped(value);
  return typeof value === 'object' ? textField(Buffer.from(value)) : spelled(value);
}

export function sqliteColumn(
  name: string,
  { type, isLoose }: Pick<SpooledColumn, 'type' | 'isLoose'>,
): EncodedColumn<Value> {
  const column = { name, type, isLoose };
  const hex = (value: Value): string => Buffer.from(typeof value === 'object' ? value : String(value)).toString('hex');
  if (type === 'BLOB') return { ...column, encode: hex, ...AS_BLOB };
  if (type === TEXT) return { ...column, encode: anyField };
  const asItCame = (value: Value): string => (isBlob(value) ? escaped(blobText(value)) : anyField(value));
  if (type === 'JSON') return { ...column, encode: asItCame, ...AS_JSON };
  if (type === undefined || isLoose) return { ...column, encode: asItCame };
  const fit = fitter(type);
  // A load may have a `timezone` for the times with no offset, so it must see which have one.
  const keepsSpelling = (value: Value): boolean => type === 'TIMESTAMP' && /:.*[-+zc]/i.test(value as string);
  return {
    ...column,
    encode(value) {
      const text = fit(value);
      return text === undefined || keepsSpelling(value) ? MISFIT + asItCame(value) : text;
    },
  };
}

function isBlob(value: Value): value is Uint8Array {
  return typeof value === 'object' && !Buffer.isBuffer(value);
}

/** As DuckDB would read it. */
function blobText(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('hex').toUpperCase().replace(/../g, '\\x$&');
}
