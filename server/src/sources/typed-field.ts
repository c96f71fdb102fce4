import { TEXT } from '../sql/types';
import type { Field } from './part';

/** A column that DuckDB has already. With no `type`, or that of a bare NULL, its values are yet to settle one. */
export function typedField(header: string, type: string | undefined, sql: string): Field {
  if (type === undefined || type === '"NULL"') return { header, sql: `${sql}::varchar` };
  // A sum of whole numbers is 128 bits wide, which few tools can read.
  return { header, sql, native: type === TEXT ? undefined : type, keeps: type === 'HUGEINT' ? 'DECIMAL(38,0)' : type };
}
