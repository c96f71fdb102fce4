import { Failure } from '../failure';
import { sameIn } from '../sql/compose';
import { identifier, literal } from '../sql/quote';
import { columnsOf, mainTable, ownTable, splitName } from '../warehouse/format';
import { code, listed } from '../words';
import { filesOf } from './intake/choose';
import type { LoadRun } from './load-run';

/** Sets the table aside. A new one is built under another name, so that the old one is there to be read until the end. */
export async function beginRebuild(run: LoadRun): Promise<void> {
  const { state, table, session } = run;
  if (state.rebuild) {
    for (const { sql } of table.places) await session.run(`drop table ${sql}`);
  } else {
    state.rebuild = {
      startedIn: run.number,
      key: state.key.map(({ name }) => name),
      places: table.places.map(({ purpose }) => purpose),
    };
  }
  table.forget();
  run.hasChanged = true;
}

/**
 * Puts the new table in the old one's place, and gives how many rows that had. Counts the rows that did not come back: by
 * key where that is as it was, and else by how much the table shrank.
 */
export async function endRebuild(run: LoadRun): Promise<number> {
  const { session, table, schema, state, plan, counts, guarded } = run;
  const { key = [], places = [] } = state.rebuild ?? {};
  const old = { rows: mainTable(plan.name), removed: ownTable(plan.name, 'removed') };
  const rows = places.length > 0 ? await session.count(old.rows) : 0;
  const types = new Map(rows > 0 ? (await columnsOf(session, old.rows)).map(({ name, type }) => [name, type]) : []);
  const isSameKey =
    key.length > 0 &&
    key.join() === schema.key.map(({ name }) => name).join() &&
    key.every((name) => types.has(name) && types.get(name) === table.typeOf(name));
  const matches = sameIn('o', 't', key.map(identifier));
  const gone = isSameKey
    ? await session.count(`${old.rows} as o anti join ${table.sql} as t on ${matches}`)
    : Math.max(0, rows - table.rows);
  counts.deleted += gone;
  guarded.deleted += gone;

  const indexes = await session.rows<{ name: string }>(
    `select index_name as name from duckdb_indexes() where schema_name = 'main' and table_name = ${literal(plan.name)}`,
  );
  if (indexes.length > 0)
    run.notify(
      `The rebuilt table lacks the old one's ${indexes.length > 1 ? 'indexes' : 'index'}: ${listed(indexes.map(({ name }) => code(name)))}.`,
    );
  for (const purpose of places) {
    await run.journal.keep(purpose, `from ${old[purpose]}`);
    await session.run(`drop table ${old[purpose]}`);
  }
  for (const { sql, purpose } of table.places)
    await session.run(`alter table ${sql} rename to ${splitName(old[purpose]).name}`);
  state.rebuild = undefined;
  table.hasNewShape = true;
  return rows;
}

/** Where files add up, the source no longer holding a row does not mean that the row is void. */
export async function refuseLosingFiles(run: LoadRun): Promise<void> {
  const { session, deliveries, options, plan, state } = run;
  const isAtStart = state.rebuild?.startedIn === run.number && state.rebuild.places.length > 0;
  if (!isAtStart || options.force || run.takesSnapshots || plan.strategy === 'once') return;
  const origins = await session.rows<{ id: number }>(
    `select distinct _delivery as id from ${mainTable(plan.name)} where _delivery is not null order by id`,
  );
  const present = new Set(plan.upstream ? [] : (await filesOf(run)).map(({ name }) => name));
  const lost = origins.filter(
    ({ id }) => (!plan.upstream && !present.has(deliveries.get(id).name)) || deliveries.isOverwritten(id),
  );
  const paths = [...new Set(lost.map(({ id }) => deliveries.pathOf(id)))];
  if (paths.length === 0) return;
  throw new Failure(
    `The table has rows from ${listed(paths)}, which ${paths.length > 1 ? 'have' : 'has'} since gone or been overwritten, so \`--full\` could lose them. Put the files back, or add \`--force\`.`,
  );
}
