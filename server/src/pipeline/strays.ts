// Rows that someone else has put into a load's table, or taken out of it.
import { counted } from '../words';
import type { LoadRun } from './load-run';

/**
 * Runs `steps` on a table whose rows each have a `_row` of their own, and notes how it is left. Changes go by `_row`, so
 * they would miss a row that has none, and take a row along with its copy.
 */
export async function withRowsInOrder(run: LoadRun, steps: (run: LoadRun) => Promise<void>): Promise<void> {
  const { state, table, options } = run;
  const left = state.tally;
  // A backfill's commits leave none.
  state.tally = undefined;
  let tally = await tallyOf(run);
  if (tally && (tally.rows !== left?.rows || tally.ids !== left.ids)) {
    if (await numberStrayRows(run)) tally = await tallyOf(run);
    if (left) {
      // The journal does not tell what changed, so those that follow the table must take all of it.
      table.hasNewShape = true;
      if (!options.full)
        run.notify(
          `Rows of \`${run.plan.name}\` were added or deleted outside Loadspec: it was left with ${counted(left.rows, 'row')}, and had ${table.rows} now. \`reconcile --repair\` makes it agree with its source.`,
        );
    }
  }
  await steps(run);
  state.tally = table.hasChanged || table.hasNewShape ? await tallyOf(run) : tally;
}

async function tallyOf({ session, table }: LoadRun): Promise<LoadRun['state']['tally']> {
  if (!table.exists) return undefined;
  const [sum] = await session.rows<{ ids: string }>(
    `select concat_ws(' ', count(_row), sum(_row)) as ids from ${table.sql}`,
  );
  return { rows: table.rows, ids: sum?.ids ?? '' };
}

/** Their ids are below zero, where no run or undo gives out any. Says whether there were such rows. */
export async function numberStrayRows({ session, table }: LoadRun): Promise<boolean> {
  if ((await session.count(`(select 1 from ${table.sql} having count(distinct _row) < count(*))`)) === 0) return false;
  await session.run(
    `update ${table.sql} set _row = (select least(min(_row), 0) from ${table.sql}) - strays._place, _run = 0, _delivery = null, _hash = null
     from (select _id, row_number() over () as _place from (
       select rowid as _id from ${table.sql} qualify _row is null or row_number() over (partition by _row order by rowid) > 1)) as strays
     where rowid = strays._id`,
  );
  return true;
}
