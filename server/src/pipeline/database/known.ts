import { ownTable } from '../../warehouse/format';
import type { LoadRun } from '../load-run';

/** Fingerprints of source rows that the table cannot vouch for, and that a later read must know again. */
export function knownTable(load: string): string {
  return ownTable(load, 'known');
}

/** A query with `cells`. */
export function knownRows({ plan, state }: LoadRun): string {
  return state.has.known ? `select cells from ${knownTable(plan.name)}` : 'select []::ubigint[] as cells where false';
}

/** Makes the `cells` of a query all that is known. Only the difference is written. */
export async function keepKnown(run: LoadRun, rows: string): Promise<void> {
  const { session, state, plan, journal, number } = run;
  const known = knownTable(plan.name);
  const count = await session.run(`create or replace temp table knowing as ${rows}`);
  if (count === 0 && !state.has.known) return;
  if (!state.has.known) await session.run(`create table ${known} (cells ubigint[], _run integer)`);
  state.has.known = true;
  const differing = await session.run(
    `create or replace temp table differing as select cells from (
       select cells, 1 as n from temp.knowing union all select cells, -1 from ${known}) group by cells having sum(n) <> 0`,
  );
  if (differing === 0) return;
  const differs = 'where cells in (from temp.differing)';
  await journal.keep('known', `from ${known} ${differs}`);
  await session.run(
    `delete from ${known} ${differs}; insert into ${known} select cells, ${number} from temp.knowing ${differs}`,
  );
}
