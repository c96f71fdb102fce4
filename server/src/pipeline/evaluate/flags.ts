/** What evaluation makes of a row. Numbers, since there is one for every row. */
export const Fate = {
  valid: 0,
  /** It meets `delete when`. */
  mark: 1,
  trapped: 2,
  /** Trapped, and its key cannot be read. */
  unkeyed: 3,
  skipped: 4,
  /** A footer or a repeated header. It counts as skipped. */
  aside: 5,
  failed: 6,
  /** No row at all. */
  blank: 7,
  /** A reviewer refused it. */
  rejected: 8,
  /** A reviewer approved a row that it is in conflict with. It counts as superseded. */
  closed: 9,
} as const;

export type Fate = (typeof Fate)[keyof typeof Fate];

/** The rows whose keys count as being in the source. */
export const PRESENT: Fate[] = [Fate.valid, Fate.mark, Fate.trapped, Fate.rejected, Fate.closed];

/**
 * Something that can be wrong with a row. A staged row's `_flags` has a text at the place of each that is, and after those
 * the row's texts as they came. It is NULL in a row with nothing wrong, so clean rows carry next to nothing.
 */
export interface Flag {
  rule: string;
  /** A `note` has no effect: it only shows a misfit to the learner. */
  action: 'skip' | 'trap' | 'fail' | 'warn' | 'note';
  /** Whether the spec states it, so that a reviewer can waive it. */
  isRule?: boolean;
  /** The source columns at fault. */
  columns: string[];
  /** Those of them that a rule reads by value alone, however they are spelled. */
  byValue?: string[];
  /** For a `fail` that is not one of the spec's rules, what to say. */
  failure?: string;
  /** Where the flag's text is a value that did not convert, its column. */
  misfitOf?: string;
  /** SQL for what a reviewer is told, given SQL for the flag's text. */
  problem: (text: string) => string;
}

/** A flag with the SQL that raises it. */
export interface Check extends Flag {
  raised: string;
  text?: string;
  /** Whether it holds for a delete mark too. */
  bindsMarks?: boolean;
}

export function flagText(flags: Flag[], flag: Flag, row = ''): string {
  return `${row}_flags[${flags.indexOf(flag) + 1}]`;
}
