import { oneOf } from '../../sql/compose';
import type { Session } from '../../warehouse/session';
import { Fate } from '../evaluate/flags';
import { hasFate } from '../stage/staged';

/**
 * What becomes of a valid row or a delete mark that meets another version of itself. A row with no verdict is simply new.
 * `stale` is `superseded` by an earlier delivery with other values; `returned` brings back a key that was removed.
 */
export type Outcome = 'superseded' | 'stale' | 'duplicate' | 'unchanged' | 'updated' | 'returned' | 'deleted';

export const LOSING: Outcome[] = ['superseded', 'stale', 'duplicate'];
/** With these, the stored version goes. */
export const REPLACING: Outcome[] = ['updated', 'returned', 'deleted'];

/** `_row` is the staged row, `_stored` the stored version that it met, and `_place` where that is. */
export async function clearVerdicts(session: Session): Promise<void> {
  await session.run(
    'create or replace temp table verdicts (_row bigint, _fate utinyint, outcome varchar, _stored bigint, _place integer)',
  );
}

export function rowsWith(outcomes: Outcome[], column: '_row' | '_stored' = '_row'): string {
  return `(select ${column} from temp.verdicts where ${oneOf('outcome', outcomes)} and ${column} is not null)`;
}

/** A staged row that is valid or a delete mark. */
export function isLive(row: string): string {
  return hasFate(row, Fate.valid, Fate.mark);
}

export function isUndecided(row: string): string {
  return `${isLive(row)} and ${row}._row not in (select _row from temp.verdicts)`;
}

interface Tally {
  fate: Fate;
  outcome: Outcome;
  place: number | null;
  rows: number;
}

export class VerdictCounts {
  private constructor(private readonly tallies: Tally[]) {}

  static async read(session: Session): Promise<VerdictCounts> {
    return new VerdictCounts(
      await session.rows(
        'select _fate as fate, outcome, _place as place, count(*) as "rows" from temp.verdicts group by all',
      ),
    );
  }

  /** Of either fate, unless one is given. */
  of(outcomes: Outcome[], fate?: Fate): number {
    const chosen = this.tallies.filter(
      (tally) => outcomes.includes(tally.outcome) && tally.fate === (fate ?? tally.fate),
    );
    return chosen.reduce((sum, { rows }) => sum + rows, 0);
  }

  /** Only those whose stored version is in this place. */
  storedIn(place: number): VerdictCounts {
    return new VerdictCounts(this.tallies.filter((tally) => tally.place === place));
  }
}
