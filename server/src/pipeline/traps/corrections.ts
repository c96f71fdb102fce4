// A reviewer may give a value for a column that the row's file lacked. That row then has something to say about it.
import { literal, literalList } from '../../sql/quote';
import { trappedTable } from '../../warehouse/trapped';
import type { LoadRun } from '../load-run';

/** A list of those of the columns that `corrections` sets. */
export function correctedAmong(corrections: string, names: string[]): string {
  return `list_sort(list_intersect(json_keys(${corrections}), ${literalList(names)}::varchar[]))`;
}

/** Those of the missing columns that some item has a correction for. */
export async function suppliedColumns({ session, plan, state }: LoadRun, missing: string[]): Promise<string[]> {
  if (missing.length === 0 || !state.has.decisions) return [];
  const found = await session.rows<{ name: string }>(
    `select distinct unnest(${correctedAmong('corrections', missing)}) as name from ${trappedTable(plan.name)}`,
  );
  return found.map(({ name }) => name);
}

/** Whether the staged `row` has a correction for this column. */
export function isSupplied({ plan }: LoadRun, row: string, name: string): string {
  const items = `select id from ${trappedTable(plan.name)} where list_contains(json_keys(corrections), ${literal(name)})`;
  return `coalesce(${row}._item in (${items}), false)`;
}
