import type { LoadReport } from './runs';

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
