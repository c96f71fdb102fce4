import { TEXT, TIMESTAMPTZ } from '../../../sql/types';
import { decimalType, LOOSE_DECIMAL } from '../remote-rows';
import { type SpooledColumn, unescaped } from '../spool';

/** How values of one of PostgreSQL's types become DuckDB's. */
export interface Mapping extends Pick<SpooledColumn, 'isLoose' | 'mayMisfit'> {
  type: string;
  /** The type that the server is to send them in. */
  via?: string;
  /** SQL for the value of PostgreSQL's text, or NULL. Absent where a cast does that. */
  parse?: (text: string) => string;
  /** For the server: whether a value is one of the rare ones that a cast would not read. `parse` is then needed. */
  isOdd?: (column: string) => string;
  /** For the server: whether the type cannot hold a value, in a form that an index can answer. */
  isMisfit?: (column: string) => string;
}

const NUMERIC = 1700;
/** A type's modifier counts the four bytes of a value's header. */
const HEADER = 4;

function moment(type: string): Mapping {
  return {
    type,
    parse: (text) => String.raw`try_cast(regexp_replace(${text}, '^(\S+)(.*) BC$', '\1 (BC)\2') as ${type})`,
    isOdd: (column) => `${column} not between '0001-01-01' and '9999-12-31' and isfinite(${column})`,
    isMisfit:
      type === 'DATE'
        ? undefined
        : (column) => `${column} between '294247-01-10 04:00:54.775807' and '294276-12-31 23:59:59.999999'`,
  };
}

const json = (text: string): string => `try_cast(${text} as json)`;
const isNan = (column: string): string => `${column} = 'NaN'`;

/** By the ids of pg_type, which are fixed for these. */
const MAPPINGS: Record<number, Mapping> = {
  16: { type: 'BOOLEAN' },
  17: { type: 'BLOB', parse: (text) => `unhex(substr(${text}, 3))` },
  20: { type: 'BIGINT' },
  21: { type: 'SMALLINT' },
  23: { type: 'INTEGER' },
  26: { type: 'UINTEGER' },
  // Unlike `jsonb`, `json` takes half of a surrogate pair.
  114: { type: 'JSON', parse: json, mayMisfit: true },
  700: { type: 'FLOAT' },
  701: { type: 'DOUBLE' },
  // Its scale and its spelling depend on the server's locale.
  790: { ...LOOSE_DECIMAL, via: 'numeric' },
  1082: moment('DATE'),
  1083: { type: 'TIME' },
  1114: moment('TIMESTAMP'),
  1184: moment(TIMESTAMPTZ),
  1186: { type: 'INTERVAL', parse: (text) => `try_cast(replace(${text}, '+', '') as interval)`, mayMisfit: true },
  1266: { type: 'TIME WITH TIME ZONE' },
  2950: { type: 'UUID' },
  3802: { type: 'JSON', parse: json },
};

export function scalarMapping(oid: number, modifier: number): Mapping {
  if (oid !== NUMERIC) return MAPPINGS[oid] ?? { type: TEXT };
  if (modifier < HEADER) return { ...LOOSE_DECIMAL, isMisfit: isNan };
  // The scale has 11 bits, and a sign.
  const [precision, scale] = [(modifier - HEADER) >> 16, ((modifier - HEADER) << 21) >> 21];
  return { ...decimalType(precision, scale), isOdd: isNan, isMisfit: isNan };
}

/** A list has one dimension and starts at 1. Any other array is a misfit, as is one with a misfit in it. */
export function arrayMapping(element: Mapping): Mapping {
  const type = element.isLoose ? TEXT : element.type;
  const valueOf = (text: string): string => element.parse?.(text) ?? `try_cast(${text} as ${type})`;
  const parse = (text: string): string => {
    const pieces = String.raw`regexp_extract_all(${text}, '(?s)"(?:[^"\\]|\\.)*"|[^{},"]+')`;
    const unquoted = String.raw`regexp_replace(piece[2:-2], '(?s)\\(.)', '\1', 'g')`;
    const texts = `list_transform(${pieces}, lambda piece: case when starts_with(piece, '"') then ${unquoted} else nullif(piece, 'NULL') end)`;
    const values = `list_transform(${texts}, lambda item: ${valueOf('item')})`;
    return `case when starts_with(${text}, '{') and not starts_with(${text}, '{{')
      and list_count(${values}) = list_count(${texts}) then ${values} end`;
  };
  return { type: `${type}[]`, via: element.via && `${element.via}[]`, parse, mayMisfit: true };
}

/** `hasOdd` is whether any of the fetched rows may have an odd value. */
export function spooled(
  name: string,
  { type, isLoose, mayMisfit, parse, isOdd }: Mapping,
  hasOdd: boolean,
): SpooledColumn {
  if (isOdd && !hasOdd) return { name, type, isLoose };
  const decode = parse && ((field: string): string => parse(unescaped(field)));
  return { name, type, isLoose, decode, mayMisfit: mayMisfit || isOdd !== undefined };
}
