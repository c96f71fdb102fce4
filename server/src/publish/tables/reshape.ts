import { Failure, messageOf } from '../../failure';
import { identifier } from '../../sql/quote';
import { code, listed } from '../../words';
import type { Column } from '../edition';
import { definitionsOf, type Destination, type FoundTable } from './destination';

/** Keeps a table from having no column at all. */
const PLACEHOLDER = '_loadspec_placeholder';

/** Whether the table has the first of the wanted columns, and no other. */
export function canGrowInto({ columns }: FoundTable, wanted: Column[]): boolean {
  return columns.every(({ name, type }, at) => wanted[at]?.name === name && wanted[at].type === type);
}

/** Gives a table the wanted columns, in their order. It is altered, so its grants stay. Unless it can just grow, it must be empty. */
export async function reshape({ client, dialect }: Destination, table: FoundTable, wanted: Column[]): Promise<void> {
  // A column can only be added at the end, so those that stay must be the first of the wanted ones.
  const staying: Column[] = [];
  const retyped: Column[] = [];
  for (const column of table.columns) {
    const next = wanted[staying.length];
    if (next?.name !== column.name || (next.type !== column.type && !dialect.changesInPlace)) continue;
    staying.push(column);
    if (next.type !== column.type) retyped.push(next);
  }
  const leaving = table.columns.filter((column) => !staying.includes(column));
  const changing = [...leaving, ...retyped];
  const changes = [
    ...leaving.map(({ name }) => `drop column ${identifier(name)}`),
    ...retyped.map(({ name, type }) => `alter column ${identifier(name)} type ${type} using null`),
    ...wanted.slice(staying.length).map((column) => `add column ${definitionsOf([column])}`),
  ];
  if (staying.length === 0) {
    changes.unshift(`add column ${PLACEHOLDER} integer`);
    changes.push(`drop column ${PLACEHOLDER}`);
  }
  try {
    const putBack = changing.length > 0 ? await dialect.setAside?.(table, changing, wanted) : undefined;
    for (const change of changes) await client.rows(`alter table ${table.sql} ${change}`);
    await putBack?.();
  } catch (error) {
    if (changing.length === 0) throw error;
    const names = listed(changing.map(({ name }) => code(name)));
    throw new Failure(
      `The table there cannot follow a change in ${names}. Remove what is in the way, or drop the table to have it made again. ${messageOf(error)}`,
    );
  }
}
