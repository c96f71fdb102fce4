import { oneOf } from '../../sql/compose';
import { literal } from '../../sql/quote';
import { trappedTable } from '../../warehouse/trapped';
import { applyBatch } from '../batch';
import { declareTypes } from '../columns/admit';
import { DUPLICATE_KEY } from '../evaluate/evaluate';
import { byMissing, followKeptValues } from '../kept-values';
import type { LoadRun } from '../load-run';
import { stage } from '../stage/stage';
import { keptInput } from './items';

/** Sends the pending rows of earlier runs through the pipeline again. With none, it still gives the table its shape. */
export async function recheckPending(run: LoadRun): Promise<void> {
  const firstOfThisRun = run.deliveries.added[0]?.id ?? run.deliveries.nextId;
  const isUnshaped = run.hasSpecChanged || !run.table.exists;
  await recheckItems(run, `status = 'pending' and _delivery < ${firstOfThisRun}`, isUnshaped);
}

/** Evaluates the items that meet a condition from the text that was kept of them, and applies the outcome. */
export async function recheckItems(run: LoadRun, condition: string, evenIfNone = false): Promise<void> {
  const { session, plan } = run;
  await session.run(
    `create or replace temp table rechecked as from ${trappedTable(plan.name)} where ${condition} order by _delivery, line`,
  );
  const ids = (
    await session.rows<{ id: number }>('select distinct _delivery as id from temp.rechecked order by id')
  ).map(({ id }) => id);

  // Files that lacked a column are taken apart, since their rows leave its stored values alone.
  const groups = byMissing(run, ids);
  if (ids.length === 0 && evenIfNone) groups.push([[], []]);
  // By itself, one of two conflicting rows would pass; `duplicates keep` settles them together.
  const conflicts =
    plan.duplicates && plan.strategy !== 'append'
      ? 'false'
      : `status = 'pending' and list_contains(rules, ${literal(DUPLICATE_KEY)})`;
  const eachCopy = `(select * replace (if(patch is null, content, json_merge_patch(content, patch)) as content)
    from (select *, unnest(range(occurrences)), unnest(copies) as patch from temp.rechecked))`;
  const rows = run.hasKey ? 'temp.rechecked' : eachCopy;
  for (const [missing, group] of groups) {
    const sql = `select *, ${conflicts} as is_duplicate from ${rows} where ${oneOf('_delivery', group)}`;
    const input = keptInput(run, { sql, deliveries: group });
    declareTypes(run, input.raw);
    await applyBatch(run, await stage(run, { ...input, missing }), { kind: 'pending', missing });
    await followKeptValues(run, missing, group);
  }
}
