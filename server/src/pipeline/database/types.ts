import { familyOf } from '../../sql/types';
import type { LoadRun } from '../load-run';
import type { DatabaseReader } from './reader';

/**
 * An undeclared column has the type that its database gives it. When that becomes one of another kind, the stored values
 * are converted, exactly or not at all. Within a kind, the column widens once values need it to.
 */
export function followSourceTypes({ schema, table }: LoadRun, { columns }: DatabaseReader): void {
  const kindOf = (type: string): string => (familyOf(type) === 'other' ? type : familyOf(type));
  for (const column of schema.sourceColumns) {
    const [before, given] = [column.given, columns.get(column.name)?.type];
    column.given = given;
    if (!before || !given || !column.type || kindOf(before) === kindOf(given)) continue;
    if (!table.wouldChangeKeys(column, given) && !['declared', 'date'].includes(schema.roleOf(column)))
      column.type = given;
  }
}
