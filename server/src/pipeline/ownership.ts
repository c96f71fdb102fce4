import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../failure';
import { lacking, mainTable, namesInUse, ownTable } from '../warehouse/format';
import { createTrappedTable, createTrappedView } from '../warehouse/trapped';
import { historyTable } from './history/table';
import type { LoadRun } from './load-run';
import { placesOf } from './table';

const HISTORY_COLUMNS = ['valid_from', 'valid_to', '_row', '_run'];

/** Opens the load's table, once it is clear that the table is this load's, and as it left it. */
export async function claimTable(run: LoadRun): Promise<void> {
  const { session, plan, previous, table, options, request } = run;
  let actual = previous && (await committedColumns(run, table.sql));
  if (previous?.rebuild && !actual) actual = await abandonRebuild(run);
  // Listing every table takes a while, and most runs need to know only of their own.
  const isUsual = previous && actual && !previous.rebuild && !plan.keepsHistory && !previous.has.history;
  const names = isUsual ? new Set([plan.name]) : await namesInUse(session);
  const refuse = (name: string): Failure =>
    new Failure(
      `The warehouse already has a table or view \`${name}\` that Loadspec did not make, and it is never overwritten. Give the load another name, or drop it.`,
    );
  const history = `${plan.name}_history`;
  if (plan.keepsHistory && !previous?.has.history && names.has(history)) throw refuse(history);
  if (plan.keepsHistory && previous?.has.history && !names.has(history) && !options.full)
    throw new Failure(`The table \`${history}\` has been dropped. Start it again with \`--full\`.`);
  if (!names.has(history)) run.state.has.history = undefined;
  else if (previous?.has.history && !(await committedColumns(run, historyTable(plan.name), HISTORY_COLUMNS)))
    throw new Failure(
      `The table \`${history}\` was altered outside Loadspec. Undo that, or drop it and start it again with \`--full\`.`,
    );
  if (!previous) {
    const taken = [plan.name, `${plan.name}_trapped`].find((name) => names.has(name));
    if (taken) throw refuse(taken);
    return;
  }
  const isOthers =
    previous.owner !== request.identity.spec &&
    fs.existsSync(path.resolve(path.dirname(request.warehouse.path), previous.owner));
  if (isOthers && !options.force) {
    throw new Failure(
      `The table \`${plan.name}\` belongs to a load of that name in ${previous.owner}. Give this load another name, or take the table over with \`--force\`.`,
    );
  }
  if (options.full) await forgetLostRecords(run);
  const { rebuild } = run.state;
  if (rebuild && !names.has(plan.name)) {
    await session.run(`drop table if exists ${placesOf(plan.name, false).removed}`);
    rebuild.places = [];
  }
  if (!rebuild && !names.has(plan.name)) {
    if (!options.full) throw new Failure(`The table \`${plan.name}\` has been dropped. Load it again with \`--full\`.`);
    await session.run(`drop table if exists ${table.removed}`);
    table.forget();
    return;
  }
  if (!actual?.some(({ name }) => name === '_delivery')) throw refuse(plan.name);
  await table.open(previous.columns);
  const tampering = table.tampering(actual);
  if (tampering && !options.full)
    throw new Failure(
      `The table \`${plan.name}\` was altered outside Loadspec. ${tampering}. Undo that, or rebuild it with \`--full\`.`,
    );
}

/** The view holds nothing of its own, so one that was dropped is just made again. */
export async function restoreView({ session, plan, previous }: LoadRun): Promise<void> {
  if (previous && (await lacking(session, [`${plan.name}_trapped`], mainTable)).length > 0)
    await createTrappedView(session, plan.name, previous.columns);
}

/** Only a rebuild can do without records that were dropped, and no run before it can then be taken back. */
async function forgetLostRecords({ session, plan, state, journal }: LoadRun): Promise<void> {
  const optional = (['held', 'sightings', 'unheeded', 'known', 'removed'] as const).filter(
    (purpose) => state.has[purpose] && !(purpose === 'removed' && state.rebuild),
  );
  const purposes = ['trapped', ...optional, ...state.journals];
  const lost = await lacking(session, purposes, (purpose) => `warehouse.${ownTable(plan.name, purpose)}`);
  if (lost.length === 0) return;
  for (const purpose of optional) if (lost.includes(purpose)) state.has[purpose] = false;
  await createTrappedTable(session, plan.name);
  await journal.erase();
}

/** For when the half-built table was dropped: the rebuild starts again, from the old table. */
async function abandonRebuild(run: LoadRun): ReturnType<typeof committedColumns> {
  const { session, state, table } = run;
  await session.run(`drop table if exists ${table.removed}`);
  state.has.removed = state.rebuild?.places.includes('removed');
  state.rebuild = undefined;
  return committedColumns(run, table.sql);
}

/** Nothing where the table is gone, lacks one of `needed`, or is now a view, which has no `rowid`. */
function committedColumns(
  { session }: LoadRun,
  table: string,
  needed: string[] = [],
): Promise<{ name: string; type: string }[] | undefined> {
  const probe = ['rowid', ...needed].map((name) => `${name} is null`).join(' or ');
  return session.describe(`from ${table} where ${probe}`).catch(() => undefined);
}
