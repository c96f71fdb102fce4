// A file that lacks a column leaves its stored values alone, and rules and computed columns must agree with those.
import type { Step } from '../analysis/plan';
import { oneOf } from '../sql/compose';
import { recomputation } from './columns/respec';
import { nameOf } from './columns/uses';
import type { Setting } from './evaluate/values';
import type { LoadRun } from './load-run';
import { recomputeStored } from './recompute';

/** The steps of the computed columns that read one of these, and can be worked out from a stored row. */
export function stepsOverKept({ schema, hasKey, takesSnapshots }: LoadRun, missing: string[]): Step[] {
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
