import { setTimeout as sleep } from 'node:timers/promises';
import { type DuckDBConnection, DuckDBInstance, JSDuckDBValueConverter } from '@duckdb/node-api';
import { Failure, messageOf } from '../failure';
import { literal } from '../sql/quote';
import { machineMessage } from './machine';

const INTERRUPT_MILLISECONDS = 10;

/** Closing alone leaves the lock to the garbage collector. */
export const DETACH = 'use memory; detach warehouse';

/** DuckDB refused a statement. The message is its first line, or ours where the machine is at fault; `detail` is all that it said. */
export class EngineError extends Failure {
  constructor(readonly detail: string) {
    super(machineMessage(detail) ?? detail.split('\n')[0]?.replace(/^[\w ]+ Error: /, '') ?? detail);
  }
}

/** One DuckDB, in memory. A warehouse is attached to it while a command works. */
export class Session {
  /** Hears of every statement that changes something. */
  onStatement?: (sql: string) => void;
  private aside?: Promise<DuckDBConnection>;
  private running = 0;
  private isHalted = false;

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
    private readonly ownsInstance = true,
  ) {}

  static async open(): Promise<Session> {
    const memory = process.env.LOADSPEC_MEMORY;
    if (memory && !/^\d+(\.\d+)? ?[KMGT]i?B$/i.test(memory))
      throw new Failure(`LOADSPEC_MEMORY is "${memory}", which is no amount of memory. Write one such as 4GB.`);
    const instance = await attempt(() =>
      DuckDBInstance.create(':memory:', {
        autoinstall_known_extensions: 'false',
        autoload_known_extensions: 'false',
        // Users open the warehouse with their own tools, which may be older.
        storage_compatibility_version: 'v1.4.0',
        // An expression at the spec's own limit takes DuckDB two levels for each operator.
        max_expression_depth: '1200',
        // A row group that is written as soon as it is full is still in the processor's cache, and its memory serves the next.
        write_buffer_row_group_count: '1',
        // The first makes a join of a long `in` list, after which a file's rows are no longer in their order.
        // The second moves what an expression repeats out of its `try`, so that one bad value fails the statement.
        disabled_optimizers: 'in_clause,common_subexpressions',
        ...(memory ? { memory_limit: memory } : {}),
      }),
    );
    const session = new Session(instance, await instance.connect());
    await session.run(`set global TimeZone = 'UTC'; set global Calendar = 'gregorian'`);
    return session;
  }

  /** What does not fit in memory goes to this folder. */
  async spillTo(folder: string): Promise<void> {
    await this.run(`set global temp_directory = ${literal(folder)}`);
  }

  /** The same DuckDB, with a transaction and temporary tables of its own. */
  async sibling(): Promise<Session> {
    return new Session(this.instance, await this.instance.connect(), false);
  }

  /** Gives the number of rows that the last statement wrote. */
  async run(sql: string, parameters?: string[]): Promise<number> {
    this.onStatement?.(sql);
    const [row = {}] = await this.rows<Record<string, unknown>>(sql, parameters);
    return Number(Object.values(row)[0] ?? 0);
  }

  runInAnyOrder(sql: string): Promise<number> {
    return this.runWith('set preserve_insertion_order = false', sql, 'set preserve_insertion_order = true');
  }

  runInMemoryOf(bytes: number, sql: string): Promise<number> {
    const usual = process.env.LOADSPEC_MEMORY;
    const resetting = usual ? `set memory_limit = ${literal(usual)}` : 'reset memory_limit';
    return this.runWith(`set memory_limit = '${bytes}B'`, sql, resetting);
  }

  /** Runs `sql` between two statements that change a global setting, and change it back. */
  private async runWith(setting: string, sql: string, resetting: string): Promise<number> {
    await this.run(setting);
    try {
      return await this.run(sql);
    } finally {
      // This connection's transaction may have failed.
      await (await this.second()).run(resetting);
    }
  }

  /** For counts, ids and text. Users' values are cast to text first, since a JavaScript number would round them. */
  rows<Row>(sql: string, parameters?: string[]): Promise<Row[]> {
    return this.perform(() => rowsOf(this.connection, sql, parameters));
  }

  async count(from: string): Promise<number> {
    const [row] = await this.rows<{ count: number }>(`select count(*) as count from ${from}`);
    return row?.count ?? 0;
  }

  /** Asked on a second connection, because an error there does not end the open transaction. */
  async describe(query: string): Promise<{ name: string; type: string }[]> {
    const connection = await this.second();
    return this.perform(() => describeOn(connection, query));
  }

  /** The same inside the open transaction, for a query that reads the warehouse. */
  describeHere(query: string): Promise<{ name: string; type: string }[]> {
    return this.perform(() => describeOn(this.connection, query));
  }

  /** A single `select`, a piece at a time: first its column names, then its rows, as DuckDB casts them to text. */
  async *stream(select: string): AsyncGenerator<(string | null)[][]> {
    const result = await this.perform(() =>
      this.connection.stream(`select columns(*)::varchar from query(${literal(select)})`),
    );
    yield [result.columnNames()];
    for (;;) {
      const chunk = await this.perform(() => result.fetchChunk());
      if (!chunk?.rowCount) return;
      yield chunk.getRows() as (string | null)[][];
    }
  }

  /** Makes the running statement fail, if there is one. */
  interrupt(): void {
    this.connection.interrupt();
  }

  /** For a process that is about to end: takes back what is not committed, and closes the warehouse. No caller is answered any more. */
  async halt(): Promise<void> {
    this.isHalted = true;
    // A statement that has yet to start would miss a single interrupt.
    for (; this.running > 0; await sleep(INTERRUPT_MILLISECONDS)) this.interrupt();
    for (const sql of ['rollback', DETACH]) await this.connection.run(sql).catch(() => undefined);
  }

  async trackProgress(): Promise<void> {
    await this.run('set enable_progress_bar = true; set enable_progress_bar_print = false; set progress_bar_time = 0');
  }

  /** Of the running statement, from 0 to 1. */
  get progress(): number {
    return Math.min(1, Math.max(0, this.connection.progress.percentage / 100));
  }

  private async perform<Result>(call: () => Promise<Result>): Promise<Result> {
    if (this.isHalted) await never();
    this.running++;
    try {
      return await attempt(call);
    } finally {
      this.running--;
      if (this.isHalted) await never();
    }
  }

  private second(): Promise<DuckDBConnection> {
    return (this.aside ??= this.instance.connect());
  }

  async close(): Promise<void> {
    (await this.aside)?.closeSync();
    this.connection.closeSync();
    if (this.ownsInstance) this.instance.closeSync();
  }
}

async function describeOn(connection: DuckDBConnection, query: string): Promise<{ name: string; type: string }[]> {
  const columns = await rowsOf<{ column_name: string; column_type: string }>(connection, `describe ${query}`);
  return columns.map(({ column_name: name, column_type: type }) => ({ name, type }));
}

/** The result is whole in memory, so its chunks are taken without a trip to another thread for each. */
async function rowsOf<Row>(connection: DuckDBConnection, sql: string, parameters?: string[]): Promise<Row[]> {
  const result = await connection.run(sql, parameters);
  const names = result.deduplicatedColumnNames();
  return Array.from({ length: result.chunkCount }, (_, index) => result.getChunk(index))
    .flatMap((chunk) => chunk.convertRows(JSDuckDBValueConverter))
    .map((values) => Object.fromEntries(names.map((name, index) => [name, plain(values[index])])) as Row);
}

async function attempt<Result>(call: () => Promise<Result>): Promise<Result> {
  try {
    return await call();
  } catch (error) {
    throw new EngineError(messageOf(error).replace(/^Failed to [\w ]+: /, ''));
  }
}

function never(): Promise<never> {
  return new Promise(() => undefined);
}

function plain(value: unknown): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, plain(inner)]));
}
