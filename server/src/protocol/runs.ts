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
