import { decimalOf, familyOf, TEXT } from '../sql/types';
import type { Field } from './part';

/** A column that DuckDB has already. With no `type`, or that of a bare NULL, its values are yet to settle one. */
export function typedField(header: string, type: string | undefined, sql: string): Field {
  if (type === undefined || type === '"NULL"') return { header, sql: `${sql}::varchar` };
  // A sum of whole numbers is 128 bits wide, which few tools can read.
  return { header, sql, native: type === TEXT ? undefined : type, keeps: type === 'HUGEINT' ? 'DECIMAL(38,0)' : type };
}

/** Under `decimal ','` a point would part thousands, wherever the value goes by its text. */
export function withMark(field: Field, decimal: '.' | ',' | undefined): Field {
  const { header, sql, keeps = TEXT } = field;
  const hasPoint = familyOf(keeps) === 'float' || decimalOf(keeps) !== undefined;
  return decimal === ',' && hasPoint ? { header, sql: `replace(${sql}::varchar, '.', ',')`, keeps } : field;
}
