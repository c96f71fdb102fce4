// Rows that someone else has put into a load's table, or taken out of it.
import { counted, number } from '../words';
import type { LoadRun } from './load-run';

/** Changes go by `_row`, so they would miss a row that has none, and take a row along with its copy. */
export async function admitStrays(run: LoadRun): Promise<void> {
  const { table, options, plan } = run;
  const [left, found] = [run.previous?.tally, run.state.tally];
  if (!table.exists || (found?.rows === left?.rows && found?.ids === left?.ids)) return;
  if (await numberStrayRows(run)) await table.takeTally();
  if (!left) return;
  // The journal does not tell what changed, so those that follow the table must take all of it.
  table.hasNewShape = true;
  if (!options.full)
    run.notify(
      `Rows of \`${plan.name}\` were added or deleted outside Loadspec: it was left with ${counted(left.rows, 'row')}, and had ${number(table.rows)} now. \`reconcile --repair\` makes it agree with its source.`,
    );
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
