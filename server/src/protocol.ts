// The plain data that crosses process borders. Values of rows always travel as text.

export interface Counts {
  read: number;
  inserted: number;
  updated: number;
  unchanged: number;
  superseded: number;
  skipped: number;
  trapped: number;
  rejected: number;
  delete_marks: number;
  deleted: number;
  released: number;
  warned: number;
  pending: number;
  rows: number;
}

export interface RuleCount {
  rule: string;
  rows: number;
}

export interface WarningCount extends RuleCount {
  /** The first few, as `file:line`. */
  places: string[];
}

export interface TrappedRow {
  id: string;
  /** An absolute path. */
  file: string;
  /** From 1. In a sheet it is the row; in Parquet, the row's position. */
  line: number | null;
  rules: string[];
  problems: string;
  values: { column: string; value: string | null; offending: boolean }[];
}

export interface ChangedRow {
  change: 'insert' | 'update' | 'delete';
  values: Record<string, string | null>;
}

/** The first rows that a dry run would trap and change. */
export interface Preview {
  /** The source's columns, in order. */
  columns: string[];
  trapped: (RuleCount & { first: TrappedRow[] })[];
  changed: ChangedRow[];
}

/** What became of one `publish to`. A target that was up to date has none. */
export interface Publication {
  load: string;
  target: string;
  status: 'ok' | 'failed';
  /** A whole sentence, which names the target. */
  message: string;
}

export interface LoadReport {
  name: string;
  status: 'ok' | 'failed' | 'not_run';
  notices: string[];
  /** Also of a load that is `ok`, where it committed and its publishing failed. */
  error: string | null;
  published?: Publication[];
  counts: Counts;
  /** The rows that this run trapped, and loaded with a warning, by rule. */
  traps: RuleCount[];
  warnings: WarningCount[];
  seconds: number;
  preview?: Preview;
  /** Of a run that applied a reviewer's decisions. */
  decided?: { approved: number; rejected: number };
  /** Of an undo: the run that it took back. */
  undid?: number;
  /** How many groups the `reconcile` clause has checked. */
  reconciled?: number;
}

export interface RunReport {
  /** A dry run has no number. */
  run: number | null;
  loads: LoadReport[];
}

export interface RunOptions {
  /** All loads where absent or empty. */
  loads?: string[];
  dryRun?: boolean;
  full?: boolean;
  force?: boolean;
  /** How long to wait for another process to let go of the warehouse. */
  waitSeconds?: number;
  /** A dry run leaves each load's trapped rows there, to be paged through: its name, URI-encoded, and `.parquet`. */
  previewFolder?: string;
}

export interface Progress {
  load: string;
  /** What is going on, such as `reading claims_01.csv`. */
  step: string;
  /** Of the whole run, from 0 to 1. */
  fraction: number;
}

export interface RecordedRun extends LoadReport {
  run: number;
  /** ISO 8601, in UTC. */
  startedAt: string;
  /** For a run that changed something: whether it can still be taken back, no longer can, or was. */
  undo: 'possible' | 'expired' | 'done' | null;
}

export interface LoadResults {
  name: string;
  /** Absent until the load has run. */
  latest?: RecordedRun;
  /** The rows that wait for review now, by rule. */
  pending: RuleCount[];
}

export interface SpecResults {
  /** An absolute path; the file may not exist yet. */
  warehouse: string;
  loads: LoadResults[];
}

export interface TrappedRowsQuery {
  load: string;
  rule: string;
  offset: number;
  limit: number;
}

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

export interface ProfileRequest {
  load: string;
  /** An expression to group the rows by. */
  by?: string;
}

export interface ValueCount {
  value: string;
  rows: number;
}

export interface ColumnProfile {
  name: string;
  /** As a spec would declare it; null for a column with no value. */
  type: string | null;
  empty: number;
  distinct: number;
  lowest: string | null;
  highest: string | null;
  commonest: ValueCount[];
  /** How many values do not convert, and the commonest of them. */
  misfits: number;
  commonestMisfits: ValueCount[];
  /** For numbers and dates: the rows in equal steps from the lowest value of all groups to the highest. */
  histogram: number[] | null;
}

export interface GroupProfile {
  /** Null for the rows where `by` is empty, and for the one group that there is without `by`. */
  group: string | null;
  rows: number;
  columns: ColumnProfile[];
  /** Each of the spec's rules, and the built-in traps that would fire. */
  rules: (RuleCount & { action: 'skip' | 'warn' | 'trap' | 'fail' })[];
}

export interface Profile {
  load: string;
  by: string | null;
  files: string[];
  groups: GroupProfile[];
}

export type ReviewStatus = 'pending' | 'approved' | 'rejected' | 'released' | 'superseded';

export interface ReviewFilter {
  load: string;
  rule?: string;
  /** `pending` where absent. */
  status?: ReviewStatus | 'all';
  /** Found in a value or in the problems, whatever the letter case. */
  text?: string;
}

/** New texts by column; null empties a value. A column that is set to what it came with is no longer corrected. */
export type Corrections = Record<string, string | null>;

export interface Verdict {
  verdict: 'approve' | 'reject';
  note?: string;
  /** The user's login name where absent. */
  by?: string;
}

export interface Decision extends Verdict {
  id: string;
  corrections?: Corrections;
}

export type DecisionRequest = ({ decisions: Decision[] } | (Verdict & { all: ReviewFilter[] })) & {
  waitSeconds?: number;
};

export interface DecisionReport {
  /** Null where nothing changed. */
  run: number | null;
  approved: number;
  rejected: number;
  /** Those of the approved rows that are not in the table, which has a newer version of their key. */
  superseded: number;
  /** Decisions that had been made just so before. */
  repeated: number;
  /** Decisions that could not be applied; the others were. For `all`, `problems` has only the first hundred. */
  failed: number;
  problems: { id: string; message: string }[];
  published?: Publication[];
}

/** What approving a row with some corrections would do. */
export interface Trial {
  /** `passes` breaks no rule, `waived` only rules that approving waives, and `refused` would stay pending. */
  outcome: 'passes' | 'waived' | 'refused';
  rules: string[];
  problems: string;
  offending: string[];
}

export interface UndoOptions {
  dryRun?: boolean;
  /** The run that the caller means. If the latest change is another, nothing is taken back. */
  expected?: number;
  waitSeconds?: number;
}

export interface UndoneLoad {
  name: string;
  /** The rows that the run wrote, and the rows that it had taken away or replaced. */
  removed: number;
  restored: number;
  /** Totals afterwards. */
  rows: number;
  pending: number;
  /** Whether it was the load's first run, so that its table goes. */
  isDropped: boolean;
}

export interface UndoReport {
  run: number;
  startedAt: string;
  loads: UndoneLoad[];
  published?: Publication[];
}

export interface ReconcileOptions {
  loads?: string[];
  repair?: boolean;
  force?: boolean;
  waitSeconds?: number;
}

/** A count, and the sum of each column that the `reconcile` clause names. */
export interface Figures {
  rows: number;
  sums: (string | null)[];
}

/** difference = table - (source - trapped - rejected - skipped - superseded + fixed + corrected + kept) */
export type ReconciledGroup = { group: (string | null)[] } & Record<
  | 'source'
  | 'trapped'
  | 'rejected'
  | 'skipped'
  | 'superseded'
  | 'fixed'
  | 'corrected'
  | 'kept'
  | 'table'
  | 'difference',
  Figures
>;

export interface Difference {
  kind: 'missing' | 'different' | 'extra';
  /** The key's values; with no key, all the row's. */
  key: (string | null)[];
  /** The columns that differ. */
  columns: string[];
  /** The source row's, as `file:line`. */
  place: string | null;
}

export interface Reconciliation {
  name: string;
  /** Why it could not be compared. */
  error: string | null;
  by: string[];
  sums: string[];
  groups: ReconciledGroup[];
  missing: number;
  different: number;
  extra: number;
  /** Stored rows that the source no longer has, where that is no difference. */
  gone: number;
  /** The first hundred of each kind. */
  keys: Difference[];
  repair?: LoadReport;
}
