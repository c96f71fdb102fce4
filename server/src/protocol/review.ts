import type { Publication } from './runs';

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
