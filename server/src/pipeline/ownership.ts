import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../failure';
import { namesInUse } from '../warehouse/format';
import type { LoadRun } from './load-run';

/** Opens the load's table, once it is clear that the table is this load's, and as it left it. */
export async function claimTable(run: LoadRun): Promise<void> {
  const { session, plan, previous, table, options, request } = run;
  const actual = previous && (await committedColumns(run));
  // Listing every table takes a while, and most runs need to know only of their own.
  const isUsual = actual && !previous.rebuild && !plan.keepsHistory && !previous.has.history;
  const names = isUsual ? new Set([plan.name]) : await namesInUse(session);
  const refuse = (name: string): Failure =>
    new Failure(
      `The warehouse already has a table \`${name}\` that Loadspec did not make, and it is never overwritten. Give the load another name, or drop the table.`,
    );
  const history = `${plan.name}_history`;
  if (plan.keepsHistory && !previous?.has.history && names.has(history)) throw refuse(history);
  if (plan.keepsHistory && previous?.has.history && !names.has(history) && !options.full)
    throw new Failure(`The table \`${history}\` has been dropped. Start it again with \`--full\`.`);
  if (!names.has(history)) run.state.has.history = undefined;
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
  if (!previous.rebuild && !names.has(plan.name)) {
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

/** Nothing where the table is gone. */
function committedColumns({ session, table }: LoadRun): Promise<{ name: string; type: string }[] | undefined> {
  return session.describe(table.sql).catch(() => undefined);
}
