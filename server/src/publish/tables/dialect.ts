import type { Column, KeyColumn } from '../edition';

/** How a DuckDB column travels. */
export interface Carried {
  /** The target's type, as its `format_type` prints it. */
  type: string;
  /** DuckDB's SQL for the text that the target reads as that value. */
  text(value: string): string;
}

/** A table in the target. `id` is its oid. */
export interface TargetTable {
  sql: string;
  id: string;
}

/** What sets one kind of target apart, in one session with it. A `key` has the target's types. */
export interface TargetDialect {
  /** In bytes. */
  longestName: number;
  longestText?: number;
  /** Whether even a quoted name is put in lower case. */
  foldsNames: boolean;
  /** The type that holds a table's oid. */
  idType: string;
  /** Whether a row can be updated, and a column retyped, to any gain. Otherwise they are removed and added. */
  changesInPlace: boolean;
  carry(type: string): Carried;
  /** Opens the transaction, once no other publishes to the table. `prepare` makes the table of progress. */
  begin(table: string, progress: string, prepare: () => Promise<void>): Promise<void>;
  /** Copies the rows of a DuckDB query into a table, or into those of its columns that `into` lists. */
  copy(query: string, into: string): Promise<void>;
  /** Whether two values of a key's column are the same. */
  same(column: KeyColumn, a: string, b: string): string;
  /** Removes an index on an earlier key, and gives what makes the one on this key where it is missing. */
  rekey?(table: TargetTable, key: KeyColumn[]): Promise<() => Promise<void>>;
  /** Removes what stands in the way of changing these columns, and gives what puts it back. */
  setAside?(table: TargetTable, changing: Column[], wanted: Column[]): Promise<() => Promise<void>>;
}
