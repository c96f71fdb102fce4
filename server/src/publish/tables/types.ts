// The types of published columns. What a target's own type would round or refuse travels as text.
import { literal } from '../../sql/quote';
import { decimalOf, familyOf, TIMESTAMPTZ } from '../../sql/types';
import type { Carried } from './dialect';

/** The same in PostgreSQL and Redshift. */
const SHARED: Record<string, string> = {
  BOOLEAN: 'boolean',
  TINYINT: 'smallint',
  UTINYINT: 'smallint',
  SMALLINT: 'smallint',
  USMALLINT: 'integer',
  INTEGER: 'integer',
  UINTEGER: 'bigint',
  BIGINT: 'bigint',
  UBIGINT: 'numeric(20,0)',
  FLOAT: 'real',
  DOUBLE: 'double precision',
  DATE: 'date',
  TIME: 'time without time zone',
  TIMESTAMP: 'timestamp without time zone',
  TIMESTAMP_S: 'timestamp without time zone',
  TIMESTAMP_MS: 'timestamp without time zone',
  [TIMESTAMPTZ]: 'timestamp with time zone',
};

const POSTGRES: Record<string, string> = {
  ...SHARED,
  HUGEINT: 'numeric(39,0)',
  UHUGEINT: 'numeric(39,0)',
  BIGNUM: 'numeric',
  'TIME WITH TIME ZONE': 'time with time zone',
  INTERVAL: 'interval',
  UUID: 'uuid',
  JSON: 'json',
  BIT: 'bit varying',
};

const LIST = /\[\d*\]$/;
const NESTED = /^(STRUCT|MAP|UNION)\(|\]$/;

export const REDSHIFT_TEXT_BYTES = 65_535;
const REDSHIFT_TEXT = `character varying(${REDSHIFT_TEXT_BYTES})`;
const REDSHIFT_PLACES = 37;

export function postgresType(type: string): Carried {
  const element = type.replace(LIST, '');
  // PostgreSQL's arrays of arrays must be rectangular, so only a flat list becomes one.
  if (NESTED.test(element)) return { type: 'json', text: asJson };
  if (element !== type) return arrayOf(postgresType(element));
  if (type === 'BLOB') return { type: 'bytea', text: (value) => `'\\x' || hex(${value})` };
  const decimal = decimalOf(type);
  return {
    type: decimal ? `numeric(${decimal.precision},${decimal.scale})` : (POSTGRES[type] ?? 'text'),
    text: printed(type),
  };
}

export function redshiftType(type: string): Carried {
  if (NESTED.test(type)) return { type: REDSHIFT_TEXT, text: asJson };
  // COPY would read an empty VARBYTE as NULL.
  if (type === 'BLOB') return { type: REDSHIFT_TEXT, text: (value) => `hex(${value})` };
  const decimal = decimalOf(type);
  // Redshift keeps 19 digits in 64 bits, which do not hold them all.
  const numeric =
    decimal && decimal.scale <= REDSHIFT_PLACES
      ? `numeric(${decimal.precision === 19 ? 20 : decimal.precision},${decimal.scale})`
      : undefined;
  return { type: numeric ?? SHARED[type] ?? REDSHIFT_TEXT, text: printed(type) };
}

function printed(type: string): Carried['text'] {
  if (familyOf(type) === 'float')
    return (value) =>
      `case when isnan(${value}) then 'NaN' when isinf(${value}) then if(${value} > 0, 'Infinity', '-Infinity') else ${value}::varchar end`;
  return (value) => `${value}::varchar`;
}

function asJson(value: string): string {
  return `to_json(${value})::varchar`;
}

function arrayOf(element: Carried): Carried {
  const quoted = `'"' || regexp_replace(${element.text('item')}, ${literal('["\\\\]')}, ${literal('\\\\\\0')}, 'g') || '"'`;
  return {
    type: `${element.type}[]`,
    text: (value) =>
      `'{' || array_to_string(list_transform(${value}, lambda item: coalesce(${quoted}, 'NULL')), ',') || '}'`,
  };
}
