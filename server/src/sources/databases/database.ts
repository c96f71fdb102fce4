import type { Connection, Relation } from '../../analysis/plan';
import type { Scratch } from '../../warehouse/scratch';
import type { Session } from '../../warehouse/session';
import type { Field } from '../part';

export interface DatabaseContext {
  connection: Connection;
  /** A URL, which may hold a secret, or a file's absolute path. */
  address: string;
  session: Session;
  scratch: Scratch;
}

/** One snapshot of a database, in a read-only transaction that lasts until `close`. */
export interface Database {
  /** Tells it from other databases, and holds no secret. */
  readonly identity: string;
  /** Such as `PostgreSQL 16.2`. */
  readonly product: string;
  /** The time of the snapshot, as DuckDB prints a timestamp: in UTC, and on the wall of the database's own zone. */
  clock(): Promise<{ utc: string; local: string }>;
  /** Fails, with the nearest name, if there is no such table. */
  open(relation: Relation): Promise<RemoteRows>;
  /** The users' tables and views. */
  tables(): Promise<RemoteTable[]>;
  /** Never fails. */
  close(): Promise<void>;
}

export interface RemoteColumn {
  /** As the database spells it. */
  name: string;
  /** The DuckDB type that holds its values, as `describe` prints it. Absent where only the values can tell. */
  type?: string;
}

export interface RemoteTable {
  /** The schema and the table, or the table alone where a database has no schemas. */
  name: string[];
  isView: boolean;
  columns: (RemoteColumn & { isRequired: boolean; isIndexed: boolean })[];
  primaryKey: string[];
}

/**
 * What the database is asked to pick. A value is text, as DuckDB prints the column's `type`. `empty` takes the values
 * that the type cannot hold too, and no comparison does, so `empty`, `<` and `>=` part the rows among them.
 * `among` may pick more than it names, as under a collation that ignores letter case.
 */
export type Condition =
  | { kind: '<' | '<=' | '>' | '>='; column: RemoteColumn; value: string }
  | { kind: 'empty'; column: RemoteColumn }
  | { kind: 'among'; columns: RemoteColumn[]; rows: string[][] }
  | { kind: 'any' | 'all'; of: Condition[] };

export interface Selection {
  columns: RemoteColumn[];
  where?: Condition;
  limit?: number;
}

/** A table or a query. */
export interface RemoteRows {
  columns: RemoteColumn[];
  fetch(selection: Selection): Promise<Fetched>;
  /** Of the values that are not `empty`, as DuckDB prints the column's `type`. */
  extreme(end: 'lowest' | 'highest', column: RemoteColumn, where?: Condition): Promise<string | undefined>;
  /** Whether two rows may have the same values in these columns. */
  repeats(columns: RemoteColumn[]): Promise<boolean>;
}

/** Rows that DuckDB can read, as often as it likes, until they are released. */
export interface Fetched {
  /** What follows `from`. It gives the rows in the order in which they came. */
  from: string;
  /**
   * One for each column that was asked for, with `keeps` its type. A field with a value that this type cannot hold is
   * not `native`: it is then text, with all other values as DuckDB prints them, and the pipeline traps the misfits.
   */
  fields: Field[];
  /** SQL for whether a row of `from` has a text that is no UTF-8, and so must be trapped. Absent where none has. */
  isMalformed?: string;
  /** As the driver counted them. */
  rows: number;
  release(): Promise<void>;
}
