// All that the model remembers between commands. It is plain data, so a copy of it is a transaction, or a step to undo.
import type { Load } from './load';
import type { Cells, Origin, Row, Stamp, Version } from './rows';

export interface Stored {
  line: string;
  row: Row;
  stamp: Stamp;
}

export interface Item extends Origin {
  status: 'pending' | 'approved' | 'rejected' | 'released' | 'superseded';
  rules: string[];
  occurrences: number;
  correction: Cells;
  /** Its place among the rows that it came with. */
  at: number;
  /** What it was like when approving it last failed. Such a decision is recorded once. */
  refusedAs?: string;
  /** The line that a reviewer chose in its place. */
  lostTo?: string;
}

/** A decision that covers later versions: of this key, with these values offending these rules. */
export interface Precedent {
  verdict: 'approve' | 'reject';
  id: number;
  offences: string[];
}

/** From `time` on, the key had this row, or none. */
export interface Change {
  id: number;
  time: string;
  row: Row | null;
  stamp: Stamp;
}

export class State {
  /** The load as it last ran. */
  load?: Load;
  table: Stored[] = [];
  /** The delete marks that are the newest version of their key. */
  marks: Stored[] = [];
  /** The trapped rows, by their line. */
  items: Record<string, Item> = {};
  precedents: Precedent[] = [];
  changes: Change[] = [];
  /** Every version of a file that was met, oldest first. */
  deliveries: { name: string; lines: string[] }[] = [];
  /** The names of the files in the latest snapshot. */
  snapshot: string[] = [];
  deletesWait = false;
}

export const noCounts = () => ({
  ...{ read: 0, inserted: 0, updated: 0, unchanged: 0, superseded: 0, skipped: 0, trapped: 0, rejected: 0 },
  ...{ delete_marks: 0, deleted: 0, released: 0, warned: 0 },
});

/** One command at work, on a copy of the state. */
export interface Work {
  load: Load;
  state: State;
  counts: ReturnType<typeof noCounts>;
  /** The run's start, as a text that sorts after every date. */
  now: string;
  isForced?: boolean;
  newlyTrapped: number;
  /** The row that this command has approved. */
  approved?: Version;
}

/** The command fails, and changes nothing. */
export class Failure extends Error {}
export class GuardFailure extends Failure {}
