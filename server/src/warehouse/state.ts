import { literal } from '../sql/quote';
import type { Session } from './session';

/** For each way of spelling, the first delivery that showed it. They settle the values that have two readings. */
export interface Habits {
  dayFirst?: number;
  monthFirst?: number;
  point?: number;
  comma?: number;
  currency?: string;
  /** Whether it has had a value that is not in its plain form. */
  isSpelled?: boolean;
  /** Whether its source has it in this very type, and so may give any value of that, such as `nan` or `infinity`. */
  isTyped?: boolean;
}

export interface Column {
  name: string;
  /** Absent until it has had a value; the table holds it as text meanwhile. */
  type?: string;
  /** Of a source column: the exact header that it first had. */
  header?: string;
  /** The type that its database last gave it. While it has that type, no value widens it. */
  given?: string;
  /** Of a computed column: a digest of how it is worked out. */
  formula?: string;
  habits: Habits;
}

/** How many rows a table has, and the count and sum of their `_row`. */
export interface Tally {
  rows: number;
  ids: string;
}

/** What a load remembers between runs. Each run that changes it adds a version, so the earlier ones are its journal. */
export interface LoadState {
  /** The spec's file, relative to the warehouse. */
  owner: string;
  /** A digest of what the load's clauses mean. */
  meaning: string;
  strategy: string;
  /** The path that `from` named. */
  path: string;
  /** A computed part has a digest of all that it is worked out from. */
  key: { name: string; formula: string; optional: boolean }[];
  columns: Column[];
  /** Deliveries before this one belong to a table that was since rebuilt. */
  since: number;
  /** The deliveries that made up the last snapshot, and the last list of live keys. */
  snapshot: number[];
  keyList: number[];
  /** How many rows the last of those lacks that are not deleted yet. */
  waitingDeletes: number;
  /** The next unused `_row`. */
  nextRow: number;
  /** How the table was left: a later run sees by it whether others have added or deleted rows. */
  tally?: Tally;
  /** What not every load has. */
  has: {
    /** Five of its tables, and whether the last run kept the history up. */
    held?: boolean;
    sightings?: boolean;
    unheeded?: boolean;
    removed?: boolean;
    history?: boolean;
    keptHistory?: boolean;
    /** The table of a database's rows that later reads must know again. */
    known?: boolean;
    decisions?: boolean;
    /** Rows that an earlier spec let in. */
    changedSpec?: boolean;
    /** Items whose rows would get another id by now. */
    aliases?: boolean;
    /** Approved rows that have yet to be looked up in the list of keys. */
    approvalsToList?: boolean;
  };
  /** The latest runs that changed its rows, since it last changed its shape. */
  versions: number[];
  /** The version of each table that it reads, when it last read it. */
  seen: Record<string, string>;
  /** When its source last brought something new. */
  lastNews: string;
  /** A digest of the columns that a database last gave. */
  sourceShape?: string;
  /** `of` is a digest of what it is the highest date of. No read goes below `floor`. `newest` counts skipped rows too. */
  watermark?: { of: string; value?: string; floor?: string; newest?: string };
  /** With no key: the columns that the known rows have fingerprints of, and the date field that picked those rows. */
  overlap?: { columns: string[]; date?: string };
  /** Of an unfinished backfill. */
  backfill?: {
    /** A digest of its clause. */
    grouping: string;
    /** The last group that it loaded, and the files that were the same for all groups up to that. */
    reached?: string;
    files: string[];
    /** Earlier files, with other columns, that it has loaded whole. */
    finished: string[];
    /** Where a database gives the groups: the highest date that it had at the start. */
    pushed?: { ceiling?: string };
  };
  /** While a new table is built beside the old one: the old one's key, and which of its places exist. */
  rebuild?: { startedIn: number; key: string[]; places: ('rows' | 'removed')[] };
  /** The journal's tables. */
  journals: string[];
}

/** The latest, or the one that a run began with. */
export async function readState(session: Session, load: string, beforeRun?: number): Promise<LoadState | undefined> {
  const [row] = await session.rows<{ state: string | null }>(
    `select arg_max(state, _run) as state from _loadspec.states where load = ${literal(load)}${beforeRun ? ` and _run < ${beforeRun}` : ''}`,
  );
  return row?.state ? (JSON.parse(row.state) as LoadState) : undefined;
}

export async function writeState(session: Session, load: string, run: number, state: LoadState): Promise<void> {
  await session.run(
    `delete from _loadspec.states where load = ${literal(load)} and _run = ${run};
     insert into _loadspec.states values (${literal(load)}, ${run}, ${literal(JSON.stringify(state))})`,
  );
}
