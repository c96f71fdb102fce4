// The loads that the model knows, and how each is written as a spec.

export interface Load {
  strategy: 'once' | 'replace' | 'replace by d' | 'append' | 'upsert' | 'mirror';
  /** How a pattern makes snapshots. Without it, files add up. */
  snapshots?: 'each' | 'all';
  hasKey?: boolean;
  hasDate?: boolean;
  hasFileDates?: boolean;
  hasDeleteMarks?: boolean;
  hasHistory?: boolean;
  keep?: 'first' | 'last';
  /** The guards, in percent. */
  deleteLimit?: number;
  trapLimit?: number;
  /** A greater `v` is trapped. */
  ceiling: number;
  /** What a `v` of 30 is fixed to. */
  fixTo?: number;
  /** The computed column `c` is `v` times this. */
  factor?: number;
  /** The `op` of the rows to skip. */
  skipped: string;
}

export const COLUMNS = ['id', 'd', 'v', 'op'];

export function specOf(load: Load) {
  const pattern = load.hasFileDates ? 'in/{%Y-%m-%d}.csv' : 'in/*.csv';
  const clauses = [
    ['from', load.snapshots, `'${pattern}'`].filter(Boolean).join(' '),
    `strategy ${load.strategy}`,
    load.hasKey && 'key id',
    load.hasDate && 'date d',
    load.hasDeleteMarks && "delete when op = 'D'",
    load.hasHistory && 'keep history',
    load.keep && `duplicates keep ${load.keep}`,
    load.deleteLimit && `limit deletes ${load.deleteLimit}%`,
    load.trapLimit && `limit trapped ${load.trapLimit}%`,
    'column id integer',
    'column d date',
    'column v integer',
    'column op text',
    load.fixTo && `fix v = ${load.fixTo} when v = 30`,
    load.factor && `column c = v * ${load.factor}`,
    `skip unwanted when op = '${load.skipped}'`,
    "fail fatal when op = 'F'",
    `trap big when v > ${load.ceiling}`,
    "trap odd when op = 'X'",
    'warn two when v = 2',
  ];
  return ['load t {', ...clauses.filter(Boolean).map((clause) => `  ${clause}`), '}'];
}
