// A file that repeats a stored row confirms it, unless that copy was held back. So the load notes the copies that were.
import { anyOf } from '../../sql/compose';
import { ownTable } from '../../warehouse/format';
import { trappedTable } from '../../warehouse/trapped';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { hasFate, type Staged } from '../stage/staged';
import { rowsWith } from './verdicts';

/** `duplicates` is how many rows have that verdict. */
export async function noteUnheeded(run: LoadRun, staged: Staged, duplicates: number): Promise<void> {
  const { session, plan, schema, state } = run;
  if (!state.has.held || !run.hasKey || !run.goesByRepeats) return;
  // While the rules go by a row's values alone, and have never changed, no stored row is like one that they hold back.
  const mayJudgeAnew =
    state.has.changedSpec || plan.links.length > 0 || schema.uses.readsClock || schema.uses.ofFile.length > 0;
  const fates = [Fate.rejected, Fate.closed, ...(mayJudgeAnew ? [Fate.trapped, Fate.skipped] : [])];
  if (duplicates + staged.count(...fates) === 0) return;
  const table = ownTable(plan.name, 'unheeded');
  if (!state.has.unheeded) await session.run(`create table ${table} (_delivery integer, _hash ubigint, _run integer)`);
  state.has.unheeded = true;
  await session.run(
    `insert into ${table} select distinct _file, _hash, ${run.number} from temp.staged as s
     where ${anyOf([hasFate('s', ...fates), `_row in ${rowsWith(['duplicate'])}`])}`,
  );
}

/** Whether the copy `row`, with `_delivery` and `_hash`, counted: at once, or when it came out of review as it was. */
export function wasHeeded({ plan, state }: LoadRun, row: string): string {
  if (!state.has.unheeded) return 'true';
  const isCopy = `x._delivery = ${row}._delivery and x._hash = ${row}._hash`;
  return `(not exists (from ${ownTable(plan.name, 'unheeded')} as x where ${isCopy})
    or exists (from ${trappedTable(plan.name)} as x where ${isCopy} and x.status in ('approved', 'released') and x.corrections is null))`;
}
