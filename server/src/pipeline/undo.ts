import { Failure } from '../failure';
import type { UndoneLoad } from '../protocol';
import { identifier, literal } from '../sql/quote';
import { TEXT } from '../sql/types';
import { columnsOf, lacking, mainTable, ownTable, splitName } from '../warehouse/format';
import type { Journalled } from '../warehouse/journal';
import type { Session } from '../warehouse/session';
import { type LoadState, readState } from '../warehouse/state';
import { createTrappedView, isShown, trappedTable } from '../warehouse/trapped';
import { knownTable } from './database/known';
import { historyTable } from './history/table';
import { OWN_COLUMNS, placesOf } from './table';

type Shape = { name: string; type: string }[];

/** Takes a load back to what it was before a run, from the journal. It needs no spec, which may have changed since. */
export async function undoLoad(session: Session, load: string, run: number): Promise<UndoneLoad> {
  const now = (await readState(session, load)) as LoadState;
  // A rebuild that took several runs is one change.
  const from = (await readState(session, load, run))?.rebuild?.startedIn ?? run;
  const before = await readState(session, load, from);
  const tables = [...(now.rebuild ? [] : [load]), ...(now.has.history ? [`${load}_history`] : [])];
  // A view has no `rowid`.
  const [dropped] = await lacking(session, tables, (name) => `(select rowid from ${mainTable(name)})`);
  if (dropped)
    throw new Failure(
      `The table \`${dropped}\` has been dropped, so no run can be taken back. Load it again with \`--full\`.`,
    );
  const undoing = new Undoing(session, load, from, now);
  const main = placesOf(load, false);
  const known = [...shapeOf(now), ...own(OWN_COLUMNS)];
  const altered = (now.rebuild ? [] : await columnsOf(session, main.rows)).find(
    ({ name, type }) => !known.some((column) => column.name === name && column.type === type),
  );
  if (altered)
    throw new Failure(
      `The column \`${altered.name}\` of \`${load}\` was added or changed outside Loadspec, and an undo would lose it. Take that back first.`,
    );
  if (now.rebuild)
    for (const sql of Object.values(placesOf(load, true))) await session.run(`drop table if exists ${sql}`);

  const shape = before && shapeOf(before);
  const result = now.rebuild
    ? { removed: 0, restored: 0 }
    : await undoing.restore(main.rows, 'rows', shape && [...shape, ...own(OWN_COLUMNS)], true);
  const removedShape =
    shape && before.has.removed ? [...shape, ...own({ ...OWN_COLUMNS, _marked: 'BOOLEAN' })] : undefined;
  if (!now.rebuild) await undoing.restore(main.removed, 'removed', removedShape, now.has.removed);
  if (now.has.history) {
    const actual = await columnsOf(session, historyTable(load));
    await undoing.restore(
      historyTable(load),
      'history',
      shape && before.has.history ? historyShape(actual, shapeOf(now), shape) : undefined,
      true,
    );
  }
  await undoing.restore(trappedTable(load), 'trapped', before && (await columnsOf(session, trappedTable(load))), true);
  if (now.has.known)
    await undoing.restore(
      knownTable(load),
      'known',
      before?.has.known ? await columnsOf(session, knownTable(load)) : undefined,
      true,
    );
  await undoing.forgetRecords(before);

  if (before) await createTrappedView(session, load, before.columns);
  else await session.run(`drop view if exists ${mainTable(`${load}_trapped`)}`);
  const [rows, pending] = before
    ? [await session.count(main.rows), await session.count(`${trappedTable(load)} where status = 'pending'`)]
    : [0, 0];
  return { name: load, ...result, rows, pending, isDropped: !before };
}

class Undoing {
  constructor(
    private readonly session: Session,
    private readonly load: string,
    /** The first run to take back. */
    private readonly from: number,
    private readonly now: LoadState,
  ) {}

  /** Gives a table its earlier rows and shape. With no shape, it did not exist. */
  async restore(
    table: string,
    purpose: Journalled,
    shape: Shape | undefined,
    exists = false,
  ): Promise<{ removed: number; restored: number }> {
    const { session, from } = this;
    const actual = exists ? await columnsOf(session, table) : [];
    if (!shape) {
      const removed = exists ? await session.count(table) : 0;
      await session.run(`drop table if exists ${table}`);
      return { removed, restored: 0 };
    }
    const removed = exists ? await session.run(`delete from ${table} where _run >= ${from}`) : 0;
    const isAsItWas =
      actual.length === shape.length &&
      shape.every(({ name, type }) => actual.some((column) => column.name === name && column.type === type));
    const { schema, name } = splitName(table);
    const indexes = await session.rows<{ sql: string }>(
      `select sql from duckdb_indexes() where ${!isAsItWas} and ends_with('warehouse.' || schema_name, ${literal(schema)}) and '"' || table_name || '"' = ${literal(name)}`,
    );
    if (!isAsItWas) {
      await session.run(
        `create table ${schema}._undoing (${shape.map((column) => `${identifier(column.name)} ${column.type}`).join(', ')})`,
      );
      if (exists)
        await session.run(
          `insert into ${schema}._undoing ${inShape(shape, actual)} from ${table}; drop table ${table}`,
        );
      await session.run(`alter table ${schema}._undoing rename to ${name}`);
    }
    let restored = 0;
    for (const name of this.now.journals.filter((journal) => journal.startsWith(`journal:${purpose}:`))) {
      const journal = ownTable(this.load, name);
      restored += await session.run(
        `insert into ${table} by name ${inShape(shape, await columnsOf(session, journal))} from ${journal} where _until >= ${from} and _run < ${from}`,
      );
    }
    for (const { sql } of indexes) await session.run(sql);
    return { removed, restored };
  }

  async forgetRecords(before: LoadState | undefined): Promise<void> {
    const { session, load, from, now } = this;
    const undone = `load = ${literal(load)} and _run >= ${from}`;
    for (const name of now.journals) {
      const journal = ownTable(load, name);
      await session.run(
        before?.journals.includes(name) ? `delete from ${journal} where _until >= ${from}` : `drop table ${journal}`,
      );
    }
    const held = ownTable(load, 'held');
    if (now.has.held)
      await session.run(
        before?.has.held
          ? `delete from ${held} where _delivery in (select id from _loadspec.deliveries where ${undone})`
          : `drop table ${held}`,
      );
    for (const purpose of (['sightings', 'unheeded'] as const).filter((purpose) => now.has[purpose])) {
      const table = ownTable(load, purpose);
      await session.run(before?.has[purpose] ? `delete from ${table} where _run >= ${from}` : `drop table ${table}`);
    }
    for (const table of ['deliveries', 'decisions', 'states'])
      await session.run(`delete from _loadspec.${table} where ${undone}`);
    await session.run(
      `update _loadspec.runs set undo = 'done' where load = ${literal(load)} and run >= ${from} and undo = 'possible'`,
    );
  }
}

function shapeOf({ columns }: LoadState): Shape {
  return columns.filter(isShown).map(({ name, type = TEXT }) => ({ name, type }));
}

function own(columns: Record<string, string>): Shape {
  return Object.entries(columns).map(([name, type]) => ({ name, type }));
}

/** The history follows the table back, but keeps what the table never had, and what had to become text. */
function historyShape(actual: Shape, now: Shape, before: Shape): Shape {
  const typeIn = (shape: Shape, name: string): string | undefined => shape.find((column) => column.name === name)?.type;
  const followed = before.map(({ name, type }) => ({
    name,
    type: typeIn(actual, name) === TEXT && typeIn(now, name) !== TEXT ? TEXT : type,
  }));
  return [...followed, ...actual.filter(({ name }) => !typeIn(now, name) && !typeIn(before, name))];
}

/** A column is only ever widened in place, so its old values go back exactly. */
function inShape(shape: Shape, actual: Shape): string {
  const values = shape.map(({ name, type }) => {
    const present = actual.find((column) => column.name === name)?.type;
    const value =
      present === undefined
        ? 'null'
        : present === type
          ? identifier(name)
          : `try_cast(${identifier(name)}::varchar as ${type})`;
    return `${value} as ${identifier(name)}`;
  });
  return `select ${values.join(', ')}`;
}
