import type { RuleCount } from './runs';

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
