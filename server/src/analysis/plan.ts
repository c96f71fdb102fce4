import type { Expression } from '../syntax/expression';

/** What a spec means, as plain data. Column names are in their `columnName` form; load and rule names in lower case. */
export interface SpecPlan {
  /** As written: it may start with a variable, and is relative to the spec's folder. */
  warehouse?: string;
  /** The folder of the reviewers' workbooks, as written. */
  reviewIn?: string;
  connections: Connection[];
  /** In the order in which they run. */
  loads: LoadPlan[];
}

export type Strategy = 'once' | 'replace' | 'replace by' | 'append' | 'upsert' | 'mirror';

export interface LoadPlan {
  name: string;
  /** Its path is empty where the load has an `upstream`. */
  source: FileSource;
  upstream?: Upstream;
  links: Link[];
  /** The loads of this spec that it reads, through its source or its links. */
  dependsOn: string[];
  strategy: Strategy;
  replaceBy: Expression[];
  key: KeyPart[];
  date?: string;
  /** `seconds` is absent for a bare number, which suits a date field of whole numbers. */
  lookback?: { amount: number; seconds?: number; text: string };
  columns: DeclaredColumn[];
  ignore: { columns: string[]; others: boolean };
  /** Fixes and computed columns, from top to bottom. */
  steps: Step[];
  rules: Rule[];
  deleteWhen?: Expression;
  /** As with `source`, its path is empty where the list has a `keysUpstream`. */
  keysFrom?: FileSource;
  keysUpstream?: Upstream;
  duplicates?: 'first' | 'last';
  keepsHistory?: boolean;
  /** Absent where the spec states none. `deletes` and `trapped` are percentages. */
  limits: { deletes?: number; trapped?: number; age?: { seconds: number; text: string } };
  /** `text` is each `by` expression as written. */
  reconcile?: { by: { value: Expression; text: string }[]; sums: string[] };
  /** Without `every`, each value of the column is a group, and for a date each year. */
  backfill?: { column: string; every?: 'year' | 'month' | 'day' };
  /** Absent where there is none. */
  publish?: Target[];
}

/** A source that is no file. The name of a table of the warehouse is in lower case. */
export type Upstream = { kind: 'table'; table: string } | { kind: 'query'; sql: string } | DatabaseSource;

export interface DatabaseSource {
  kind: 'database';
  connection: Connection;
  relation: Relation;
}

/** A table's name has one part or two, as written. It means the table of just that spelling, or else of any letter case. */
export type Relation = { table: string[] } | { query: string };

export interface Connection {
  /** Lower case. */
  name: string;
  kind: 'postgres' | 'redshift' | 'mysql' | 'sqlite' | 'duckdb';
  /** The variable that holds its URL or path; or that itself, where a path may start with a variable. */
  address: { variable: string } | { written: string };
  /** The folder on S3 that Redshift copies from, and the role that it does so in. */
  stage?: string;
  role?: string;
}

export type Target = { kind: 'file'; path: string } | { kind: 'table'; connection: Connection; table: string[] };

/**
 * In an expression, `provider.network` is a reference with the link's name as its qualifier. `exists(provider)` and
 * `count(provider)` are calls whose one argument is a reference with the link's name and no qualifier. `sum`, `min`, `max`,
 * `avg` and `count` over linked values are calls of one argument that reads exactly one link, and perhaps own columns.
 */
export interface Link {
  /** Lower case, as is `table`. */
  name: string;
  table: string;
  on: { own: string; other: string }[];
}

export type FileFormat = 'csv' | 'json' | 'parquet' | 'xlsx';

export interface FileSource {
  /** As written: it may start with a variable, and hold `*`, `?` and a `{%Y-%m-%d}` date. */
  path: string;
  scope?: 'each' | 'all';
  except: string[];
  format?: FileFormat;
  delimiter?: string;
  header?: number | 'none';
  encoding?: string;
  decimal?: '.' | ',';
  nulls: string[];
  ragged: boolean;
  footer: number;
  timezone?: string;
  sheet?: string;
  at?: string;
}

export interface KeyPart {
  column: string;
  optional: boolean;
}

export interface DeclaredColumn {
  name: string;
  /** DuckDB's own spelling, as `describe` prints it: `VARCHAR`, `DECIMAL(12,2)`, `TIMESTAMP WITH TIME ZONE`. */
  type?: string;
  presence?: 'required' | 'optional';
  /** Whether a change in it alone is no change. */
  untracked?: boolean;
  formats: string[];
  /** Other headers that it may come under, as written. */
  headers: string[];
}

export type Step =
  | { kind: 'fix'; column: string; value: Expression; when?: Expression; text: string }
  | { kind: 'computed'; column: string; type?: string; value: Expression; text: string };

export interface Rule {
  action: 'skip' | 'warn' | 'trap' | 'fail';
  name: string;
  when: Expression;
  /** The condition as written. */
  text: string;
  message?: string;
}
