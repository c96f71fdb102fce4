export interface SourceColumn {
  /** The name that a spec uses for it. */
  name: string;
  header: string;
  /** Of a database's column, as a spec writes it. */
  type?: string;
}

/** What a load's files hold. `columns` is absent where no file could be read; `problem` then says why. */
export interface SourceSchema {
  columns?: SourceColumn[];
  /** JSON has no header: a field that is absent now is empty, and may come later. */
  open?: boolean;
  /** The columns are a database's as they were last fetched, and it may have others by now. */
  fetched?: boolean;
  primaryKey?: string[];
  problem?: string;
  /** File options that might get past the problem, each as a spec writes it. */
  options?: string[];
}

/** What a database held when it was asked. */
export interface Catalog {
  /** Such as `PostgreSQL 16.2`. */
  product: string;
  /** ISO 8601, in UTC. */
  fetchedAt: string;
  tables: CatalogTable[];
}

export interface CatalogTable {
  /** The schema and the table, or the table alone where a database has no schemas. */
  name: string[];
  isView: boolean;
  columns: SourceColumn[];
  /** By the columns' `name`. */
  primaryKey: string[];
}

export interface DraftRequest {
  /** Absolute paths. */
  files: string[];
  /** In place of files: a database's URL, or the variable that holds its URL or path. */
  database?: { written: string } | { variable: string };
  /** Of a database. Without any, all of its tables. */
  tables?: string[];
  /** The folder that the spec will stand in, which its paths start from. */
  folder: string;
}

export interface Draft {
  /** A fitting name for the spec's file, without `.load`. */
  name: string;
  text: string;
  /** What has to be done before the spec can run. */
  notice?: string;
}
