// A file that lacks a column leaves its stored values alone, and rules and computed columns must agree with those.
import type { Step } from '../analysis/plan';
import { oneOf } from '../sql/compose';
import { recomputation } from './columns/respec';
import { nameOf } from './columns/uses';
import type { Setting } from './evaluate/values';
import type { LoadRun } from './load-run';
import { recomputeStored } from './recompute';

/** Deliveries, in groups by the load's columns that their files lack. */
export function byMissing({ schema, deliveries }: LoadRun, ids: number[]): [missing: string[], ids: number[]][] {
  const groups = new Map<string, [string[], number[]]>();
  const names = schema.sourceColumns.map(({ name }) => name);
  for (const id of ids) {
    const missing = names.filter((name) => deliveries.get(id).columns?.includes(name) === false);
    const group = groups.get(missing.join()) ?? [missing, []];
    group[1].push(id);
    groups.set(missing.join(), group);
  }
  return [...groups.values()];
}

/** These columns, and the computed ones that follow their stored values. */
export function untold(run: LoadRun, missing: string[]): string[] {
  return [...missing, ...stepsOverKept(run, missing).map(({ column }) => run.schema.nameOf(column))];
}

/** The steps of the computed columns that read one of these, and can be worked out from a stored row. */
function stepsOverKept({ schema, hasKey, takesSnapshots }: LoadRun, missing: string[]): Step[] {
  if (missing.length === 0 || !hasKey || takesSnapshots) return [];
  const readsMissing = (name: string): boolean =>
    schema
      .stepsFor([name])
      .flatMap((step) => schema.inputsOfStep(step))
      .some((reference) => missing.includes(schema.nameOf(nameOf(reference))));
  return recomputation(schema, readsMissing).recomputed;
}

/** What a row's rules must take from the stored row of its key. */
export function keptBy(run: LoadRun, missing: string[]): Setting['kept'] {
  const { schema, table, hasKey, takesSnapshots } = run;
  const isKept = (name: string): boolean =>
    table.typeOf(name) !== undefined && !schema.key.some((part) => part.name === name);
  const columns = hasKey && !takesSnapshots ? missing.filter(isKept) : [];
  return columns.length > 0 ? { table, columns, steps: stepsOverKept(run, missing) } : undefined;
}

export async function followKeptValues(run: LoadRun, missing: string[], deliveries: number[]): Promise<void> {
  const steps = stepsOverKept(run, missing);
  if (steps.length === 0) return;
  await recomputeStored(
    run,
    steps,
    (table) => `from ${table} where _run = ${run.number} and ${oneOf('_delivery', deliveries)}`,
  );
}
