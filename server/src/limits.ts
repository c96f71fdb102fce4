// What Loadspec refuses to work with, so that bad input costs little time and memory. docs/limits.md states each.

import { Failure } from './failure';
import { number } from './words';

export const SPEC_LIMITS = {
  characters: 1_000_000,
  loads: 2000,
  clauses: 20_000,
  /** Of one clause. */
  tokens: 50_000,
  /** The characters of a path or a pattern. */
  path: 2000,
  /** Brackets, calls and `case` inside one another. The parser spends much of the call stack on each. */
  nesting: 100,
  /** Of an expression's tree, in which a chain of operators goes down too. */
  depth: 500,
};

export const MOST_COLUMNS = 5000;

/** `where` names the file, sheet or table. A reader that counts as it goes can stop at the first column too many. */
export function refuseTooWide(where: string, columns: number): void {
  if (columns > MOST_COLUMNS)
    throw new Failure(`There are more columns in ${where} than the limit of ${number(MOST_COLUMNS)}.`);
}
