import { escapeRegex } from '../../sql/quote';
import { isNested, LONGEST_MATCHED, SCALAR, SHALLOW_VALUE } from './slices';

/** A pattern takes long to compile, so so many rows must first have done without it. */
const FIRST_MISSES = 200;
const MOST_KEYS = 300;
const SPACE = String.raw`[ \t\r\n]*`;

/**
 * The order in which a source's rows have their keys. One pattern for a whole row then finds the values that
 * `visitMembers` would, several times faster. Any key may be absent.
 */
export class RowShape {
  /** As they are written. `valuesOf` follows them. */
  keys: string[] = [];
  private pattern?: RegExp;
  private readonly order: string[] = [];
  private readonly nested = new Set<string>();
  private hasNews = false;
  private misses = 0;
  private missesAllowed = FIRST_MISSES;

  /** Nothing for a row of another shape. */
  valuesOf(row: string): (string | undefined)[] | undefined {
    return row.length < LONGEST_MATCHED ? this.pattern?.exec(row)?.slice(1) : undefined;
  }

  /** Takes the members of a valid row that did not match, and gives whether `keys` has changed. */
  learn(keys: string[], values: string[]): boolean {
    if (Math.max(this.order.length, keys.length) > MOST_KEYS) return false;
    let place = 0;
    for (const [index, key] of keys.entries()) {
      const known = this.order.indexOf(key);
      if (known < 0) this.order.splice(place, 0, key);
      place = (known < 0 ? place : known) + 1;
      const isNewlyNested = isNested(values[index] ?? '') && !this.nested.has(key);
      if (isNewlyNested) this.nested.add(key);
      this.hasNews ||= known < 0 || isNewlyNested;
    }
    const isDue = ++this.misses >= this.missesAllowed && this.hasNews && this.order.length <= MOST_KEYS;
    if (isDue) this.compile();
    return isDue;
  }

  private compile(): void {
    this.keys = [...this.order];
    const members = this.keys.map((key) => {
      const value = this.nested.has(key) ? `${SCALAR}|${SHALLOW_VALUE}` : SCALAR;
      return String.raw`(?:${escapeRegex(key)}${SPACE}:${SPACE}(${value})${SPACE}(?:,${SPACE}(?=")|(?=\}$)))?`;
    });
    this.pattern = new RegExp(String.raw`^\{${SPACE}${members.join('')}\}$`);
    this.hasNews = false;
    this.missesAllowed = this.misses * 4;
  }
}
