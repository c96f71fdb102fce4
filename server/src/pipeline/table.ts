import { Failure } from '../failure';
import { identifier } from '../sql/quote';
import { printsAlike, TEXT, typeAsWritten } from '../sql/types';
import { definitionsOf } from '../warehouse/definitions';
import { mainTable, ownTable } from '../warehouse/format';
import { EngineError, type Session } from '../warehouse/session';
import type { Column, Tally } from '../warehouse/state';
import { isShown } from '../warehouse/trapped';
import { converted, printedReading, quickCast } from './convert/convert';
import type { LoadRun } from './load-run';

/** Beside its values, a row has an id, the run that wrote it, its delivery, and a fingerprint where the strategy uses one. */
export const OWN_COLUMNS = { _row: 'BIGINT', _run: 'INTEGER', _delivery: 'INTEGER', _hash: 'UBIGINT' };

export const LARGE_ROWS = 500_000;
const SMALL_SHARE = 0.03;

/**
 * A load's table, and its twin `removed`. That has the keys that a delete mark took out (`_marked`), which older rows must
 * not bring back, and the rows that `keys from` took out, which may return.
 */
export class Table {
  /** Whether this run has written or removed rows, and whether it has changed the columns or the table itself. */
  hasChanged = false;
  hasNewShape = false;
  /** As it is now; kept current by every write. */
  rows = 0;
  /** The stored type of each column; undefined where it has had no value. Absent while there is no table. */
  private types?: Map<string, string | undefined>;

  constructor(private readonly run: LoadRun) {}

  get sql(): string {
    return placesOf(this.run.plan.name, this.run.state.rebuild !== undefined).rows;
  }

  get removed(): string {
    return placesOf(this.run.plan.name, this.run.state.rebuild !== undefined).removed;
  }

  get exists(): boolean {
    return this.types !== undefined;
  }

  get names(): string[] {
    return [...(this.types?.keys() ?? [])];
  }

  /** Every column, Loadspec's own too, as a list for SQL. */
  get columnList(): string {
    return [...this.names, ...Object.keys(OWN_COLUMNS)].map(identifier).join(', ');
  }

  /** The table and its twin, where they exist. */
  get places(): { sql: string; purpose: 'rows' | 'removed' }[] {
    const places = [{ sql: this.sql, purpose: 'rows' } as const, { sql: this.removed, purpose: 'removed' } as const];
    return this.exists ? places.slice(0, this.run.state.has.removed ? 2 : 1) : [];
  }

  async open(columns: Column[]): Promise<void> {
    this.types = new Map(columns.filter(isShown).map(({ name, type }) => [name, type]));
    this.rows = (await this.takeTally()).rows;
  }

  /** Counts the rows that are really there, and notes them in the state. */
  async takeTally(): Promise<Tally> {
    const [tally] = await this.run.session.rows<Tally>(
      `select count(*) as "rows", concat_ws(' ', count(_row), sum(_row)) as ids from ${this.sql}`,
    );
    return (this.run.state.tally = tally as Tally);
  }

  /** What was done to the table behind Loadspec's back, if anything. */
  tampering(columns: { name: string; type: string }[]): string | undefined {
    const actual = new Map(columns.map(({ name, type }) => [name, type]));
    for (const [name, type = TEXT] of [...(this.types ?? []), ...Object.entries(OWN_COLUMNS)]) {
      if (actual.get(name) !== type) return `Its column \`${name}\` has been dropped or changed`;
      actual.delete(name);
    }
    const [added] = actual.keys();
    return added && `A column \`${added}\` has been added to it`;
  }

  /** Whether so many rows are a small part of a large table. */
  dwarfs(rows: number): boolean {
    return this.rows >= LARGE_ROWS && rows <= this.rows * SMALL_SHARE;
  }

  typeOf(name: string): string | undefined {
    return this.types?.get(name);
  }

  /** Whether rows may be stored that have a typed value in it. */
  holds({ name }: Column): boolean {
    return this.typeOf(name) !== undefined && this.run.plan.strategy !== 'replace';
  }

  /** Whether stored keys are made of a column's text, which would be another in this type. */
  wouldChangeKeys(column: Column, type: string): boolean {
    return this.holds(column) && this.run.schema.spellsKey(column) && !printsAlike(column.type ?? TEXT, type);
  }

  /** Queries for a column's stored values, as `value`. */
  valuesOf(column: Column): string[] {
    return this.holds(column)
      ? this.places.map(({ sql }) => `select ${identifier(column.name)} as value from ${sql}`)
      : [];
  }

  /** Makes the table, or adds and widens its columns, to suit the schema. */
  async align({ needsRemoved = false, uncompressed = [] as string[] } = {}): Promise<void> {
    const { session, schema, state, plan } = this.run;
    const columns = schema.columns.filter(isShown);
    const plain = this.run.storesHash || plan.strategy === 'mirror' ? [...uncompressed, '_hash'] : uncompressed;
    if (!this.types) await session.run(`create table ${this.sql} (${definitionsOf(storedColumns(columns), plain)})`);
    for (const column of this.types ? columns : []) {
      if (!this.types?.has(column.name)) {
        for (const { sql } of this.places)
          await session.run(`alter table ${sql} add column ${identifier(column.name)} ${column.type ?? TEXT}`);
      } else {
        column.type ??= this.typeOf(column.name);
        if ((column.type ?? TEXT) !== (this.typeOf(column.name) ?? TEXT)) await this.retype(column);
      }
    }
    const types = new Map(columns.map(({ name, type }) => [name, type]));
    this.hasNewShape ||=
      !this.types || columns.some(({ name, type }) => !this.types?.has(name) || this.typeOf(name) !== type);
    this.types = types;
    if ((needsRemoved || plan.deleteWhen || plan.keysFrom) && !state.has.removed) {
      await session.run(`create table ${this.removed} (${definitionsOf(storedColumns(columns))}, _marked boolean)`);
      state.has.removed = true;
    }
  }

  /** Moves the stored rows that `query` gives, with all their columns, to the journal. `ids` is a quicker query for their `_row`. */
  async remove(
    purpose: 'rows' | 'removed',
    query: string,
    { ids = `select _row from (${query})`, areFew = false } = {},
  ): Promise<void> {
    await this.run.journal.keep(purpose, query, { areFew });
    const from = purpose === 'rows' ? this.sql : this.removed;
    const deleted = await this.run.session.run(`delete from ${from} where _row in (${ids})`);
    this.count(purpose, -deleted);
  }

  /** Runs a statement that adds rows, and gives how many. */
  async insert(purpose: 'rows' | 'removed', statement: string, { inAnyOrder = false } = {}): Promise<number> {
    const { session } = this.run;
    const added = await (inAnyOrder ? session.runInAnyOrder(statement) : session.run(statement));
    this.count(purpose, added);
    return added;
  }

  /** Drops the table and its twin. Their rows go to the journal. */
  async drop(): Promise<void> {
    for (const { sql, purpose } of this.places) {
      await this.run.journal.keep(purpose, `from ${sql}`);
      await this.run.session.run(`drop table ${sql}`);
    }
    this.forget();
  }

  /** For when it is gone. */
  forget(): void {
    this.run.state.has.removed = false;
    this.types = undefined;
    this.rows = 0;
  }

  private count(purpose: 'rows' | 'removed', rows: number): void {
    if (purpose === 'removed' || rows === 0) return;
    this.rows += rows;
    this.hasChanged = true;
  }

  private async retype({ name, type = TEXT, formula }: Column): Promise<void> {
    const { session, plan } = this.run;
    const column = identifier(name);
    for (const { sql, purpose } of this.places) {
      if (!(await holdsExactly(session, sql, name, type))) {
        // Under `mirror`, a computed column is about to be worked out again.
        if (formula === undefined || plan.strategy !== 'mirror') {
          throw new Failure(
            `Column \`${name}\` is now ${typeAsWritten(type)}, which does not hold all its stored values exactly. Declare its type, or rebuild the table with \`--full\`.`,
          );
        }
        await this.run.journal.keep(purpose, `from ${sql} where ${column} is not null`);
        await session.run(`update ${sql} set ${column} = null, _run = ${this.run.number} where ${column} is not null`);
      }
      await session.run(retypeSql(sql, name, type)).catch((error: unknown) => {
        if (!(error instanceof EngineError) || !/index|depend/i.test(error.message)) throw error;
        throw new Failure(
          `Column \`${name}\` must become ${typeAsWritten(type)}, which DuckDB refuses while the table has an index. Drop the index for one run, or declare the column's type.`,
        );
      });
    }
  }
}

/** A table that is being rebuilt has other names until it is complete. */
export function placesOf(load: string, isRebuilding: boolean): { rows: string; removed: string } {
  return {
    rows: mainTable(isRebuilding ? `_${load}_rebuilding` : load),
    removed: ownTable(load, isRebuilding ? 'removed:rebuilding' : 'removed'),
  };
}

export async function holdsExactly(session: Session, table: string, name: string, type: string): Promise<boolean> {
  const text = `${identifier(name)}::varchar`;
  const exact = converted(text, quickCast(text, type), printedReading({ type, style: 'inferred', formats: [] }));
  return (
    type === TEXT || (await session.count(`${table} where ${identifier(name)} is not null and ${exact} is null`)) === 0
  );
}

export function retypeSql(table: string, name: string, type: string): string {
  return `alter table ${table} alter ${identifier(name)} type ${type} using ${quickCast(`${identifier(name)}::varchar`, type)}`;
}

function storedColumns(columns: Column[]): { name: string; type: string }[] {
  const own = Object.entries(OWN_COLUMNS).map(([name, type]) => ({ name, type }));
  return [...columns.map(({ name, type = TEXT }) => ({ name, type })), ...own];
}
