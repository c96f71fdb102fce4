import type { RemoteColumn } from '../../sources/databases/database';
import { literal } from '../../sql/quote';
import { decimalOf, familyOf, TEXT, TIMESTAMPTZ } from '../../sql/types';
import type { LoadRun } from '../load-run';
import type { DatabaseReader } from './reader';

/** A column whose values the source orders just as the load does, so that it can be asked for a range of them. */
export interface OrderedColumn {
  name: string;
  remote: RemoteColumn & { type: string };
  /** The type in which such values are worked with: `HUGEINT`, or `TIMESTAMP` on the source's clock. */
  scale: 'HUGEINT' | 'TIMESTAMP';
  /** SQL for one of the load's values on that scale. */
  measure: (sql: string) => string;
}

function scaleOf(type: string): OrderedColumn['scale'] | undefined {
  if (familyOf(type) === 'moment' || /^TIMESTAMP_[MN]S$/.test(type)) return 'TIMESTAMP';
  return familyOf(type) === 'exact' && !decimalOf(type)?.scale ? 'HUGEINT' : undefined;
}

export function orderedColumn(run: LoadRun, reader: DatabaseReader, name: string): OrderedColumn | undefined {
  const { schema, plan } = run;
  const remote = reader.plainColumn(name);
  if (!remote) return undefined;
  const isSqlite = reader.source.connection.kind === 'sqlite';
  const column = schema.find(name) ?? { name, habits: {} };
  const own = schema.declaredType(column) ?? column.type ?? remote.type ?? TEXT;
  const hasOwnReading = Boolean(schema.declarationOf(column)?.formats.length) || plan.source.timezone !== undefined;
  const scale = scaleOf(own);
  // SQLite has no type for dates. It compares texts by the time that they spell, in ISO and in UTC.
  if (isSqlite && hasOwnReading && scale === 'TIMESTAMP') return undefined;
  const isText = (remote.type ?? TEXT) === TEXT;
  const type = isSqlite && isText && scale === 'TIMESTAMP' ? scale : (remote.type ?? TEXT);
  if (!scale || scale !== scaleOf(type)) return undefined;
  const zone = own === TIMESTAMPTZ && type !== TIMESTAMPTZ ? plan.source.timezone : undefined;
  const measure = (sql: string): string => (zone ? `timezone(${literal(zone)}, ${sql})` : `${sql}::${scale}`);
  return { name, remote: { ...remote, type }, scale, measure };
}

/** SQL for a value on the column's scale as the source is told it. Nothing if its type has no such value. */
export function toldAs({ remote: { type } }: OrderedColumn, sql: string): string {
  return `try_cast(${sql} as ${type})::varchar`;
}

/** SQL for a value of the source, typed or as text, on the column's scale. */
export function onScale({ scale }: OrderedColumn, sql: string): string {
  return `try_cast(${scale === 'TIMESTAMP' ? `try_cast(${sql} as timestamptz)` : sql} as ${scale})`;
}
