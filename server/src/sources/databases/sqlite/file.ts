import fs from 'node:fs';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { Failure, messageOf } from '../../../failure';
import type { DatabaseContext } from '../database';
import { fitter, type Value } from './values';

const WAIT_MS = 10_000;
/** Starts a text that comes as its bytes, in hexadecimal. */
const AS_BYTES = '\x01';

/** A SQLite file, open for reading, in a transaction. Every error comes as a `Failure`. */
export class SqliteFile {
  private readonly subject: string;
  private readonly database: DatabaseSyncInstance;
  private readonly decoder: InstanceType<typeof TextDecoder>;

  constructor({ connection, address }: DatabaseContext) {
    this.subject = `The database ${address} of the connection \`${connection.name}\``;
    if (!fs.existsSync(address)) throw new Failure(`${this.subject} does not exist. Check its path.`);
    // Views that older programs made may have such strings.
    const options = { readOnly: true, timeout: WAIT_MS, enableDoubleQuotedStringLiterals: true };
    this.database = this.attempt(() => new DatabaseSync(address, options));
    try {
      // The snapshot starts with the first read.
      this.attempt(() => this.database.exec('begin; select count(*) from sqlite_schema'));
      const [{ encoding } = {}] = this.rows<{ encoding: string }>('pragma encoding');
      this.decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
    } catch (error) {
      this.close();
      throw error;
    }
    const fitters = new Map<string, ReturnType<typeof fitter>>();
    const fit = (type: string, value: Value | null): string | null => {
      if (!fitters.has(type)) fitters.set(type, fitter(type));
      return value === null ? null : (fitters.get(type)?.(this.restored(value)) ?? null);
    };
    this.database.function('loadspec_fit', { deterministic: true, useBigIntArguments: true }, fit);
  }

  rows<Row>(sql: string, ...values: string[]): Row[] {
    return this.attempt(() => this.database.prepare(sql).all(...values) as Row[]);
  }

  /** Each with its declared type. */
  columns(sql: string): { name: string; type?: string | null }[] {
    return this.attempt(() => this.database.prepare(sql).columns());
  }

  /** `columns` are SQL, and `rest` is what follows `select …`. */
  *select(columns: string[], rest: string): Generator<(Value | null)[]> {
    try {
      const statement = this.database.prepare(`select ${columns.map(whole).join(', ') || '1'} ${rest}`);
      statement.setReadBigInts(true);
      statement.setReturnArrays(true);
      for (const row of statement.iterate() as Iterable<(Value | null)[]>)
        yield row.map((value) => (value === null ? null : this.restored(value)));
    } catch (error) {
      throw this.failure(error);
    }
  }

  private restored(value: Value): Value {
    if (typeof value !== 'string' || !value.startsWith(AS_BYTES)) return value;
    const bytes = Buffer.from(value.slice(1), 'hex');
    try {
      return this.decoder.decode(bytes);
    } catch {
      return bytes;
    }
  }

  private attempt<Result>(call: () => Result): Result {
    try {
      return call();
    } catch (error) {
      throw this.failure(error);
    }
  }

  private failure(error: unknown): Failure {
    const said = messageOf(error);
    const advice = /is locked/.test(said)
      ? ' Another program is writing to it. Run again, or give it `pragma journal_mode = wal`, which lets readers in.'
      : '';
    return new Failure(`${this.subject} cannot be read: ${said}.${advice}`);
  }

  close(): void {
    if (!this.database.isOpen) return;
    // The library leaves the file open until its statements are collected, and with it the transaction's lock.
    if (this.database.isTransaction) this.database.exec('rollback');
    this.database.close();
  }
}

/** SQL for what `fitter` makes of a column's value. */
export function fitSql(type: string, column: string): string {
  return `loadspec_fit('${type}', ${whole(column)})`;
}

/** The library would cut a text at a NUL, and replace bytes that are no UTF-8. So all but plain ASCII comes as bytes. */
function whole(column: string): string {
  return `case when typeof(${column}) = 'text' and (length(${column}) <> octet_length(${column}) or ${column} glob '*[^ -~]*')
    then char(1) || hex(${column}) else ${column} end`;
}
