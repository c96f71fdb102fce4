import { tokenMatcher, type IToken } from 'chevrotain';
import { SPEC_LIMITS } from '../limits';
import { CLAUSE_WORDS, CONTINUATION_WORDS, isOneOf, TOP_LEVEL_WORDS } from './keywords';
import { Comparison, Concatenation, keywordOf, LineBreak, Power, Product, Sign, T } from './tokens';

/** The tokens of one statement, by the lines of text that they stand on. No row is empty. */
export type LogicalLine = IToken[][];

/** Joins the lines that a clause goes on over. A `{` ends a line, and a `}` is one. */
export function logicalLines(tokens: IToken[]): LogicalLine[] {
  const closers = matchBrackets(tokens);
  const lines: LogicalLine[] = [];
  let line: LogicalLine = [];
  let row: IToken[] = [];
  let previous: IToken | undefined;
  let afterBreak = false;
  let bracketedUntil = -1;

  for (const [index, token] of tokens.entries()) {
    if (token.tokenType === LineBreak) {
      afterBreak = true;
      continue;
    }
    const startsLine =
      !previous ||
      previous.tokenType === T['{'] ||
      previous.tokenType === T['}'] ||
      token.tokenType === T['}'] ||
      (afterBreak && index > bracketedUntil && !goesOn(previous, token));
    if (startsLine) lines.push((line = []));
    if (startsLine || afterBreak) line.push((row = []));
    row.push(token);
    bracketedUntil = Math.max(bracketedUntil, closers.get(index) ?? -1);
    previous = token;
    afterBreak = false;
  }
  return lines;
}

/** Whether a row could be a statement of its own: where to go on after an error in the rows above it. */
export function startsStatement([first]: IToken[]): boolean {
  const word = keywordOf(first);
  return isOneOf(CLAUSE_WORDS, word) || isOneOf(TOP_LEVEL_WORDS, word);
}

function goesOn(previous: IToken, next: IToken): boolean {
  return previous.tokenType === T[','] || next.tokenType === T['{'] || isOneOf(CONTINUATION_WORDS, keywordOf(next));
}

const OPENERS = new Map([
  [T[')'], T['(']],
  [T[']'], T['[']],
  [T.end, T.case],
]);
const OPENING = new Set(OPENERS.values());
const BEFORE_OPERAND = [Comparison, Concatenation, Sign, Product, Power, T['('], T[','], T['.'], T.case, T.when];

/** The index of each opener's closer. One that is never closed has none, and so swallows no lines. */
function matchBrackets(tokens: IToken[]): Map<number, number> {
  const closers = new Map<number, number>();
  let open: number[] = [];
  for (const [index, { tokenType }] of tokens.entries()) {
    if (OPENING.has(tokenType)) open.push(index);
    if (tokenType === T['{'] || tokenType === T['}']) open = [];
    const opener = OPENERS.get(tokenType);
    if (!opener || (tokenType === T.end && isOperand(tokens[index - 1]))) continue;
    const near = open.slice(-SPEC_LIMITS.nesting);
    const depth = near.findLastIndex((candidate) => tokens[candidate]?.tokenType === opener);
    if (depth >= 0) closers.set(open.splice(depth - near.length)[0] ?? index, index);
  }
  return closers;
}

/** Tells a column called `end` from the end of a `case`, by the token before it. */
function isOperand(previous: IToken | undefined): boolean {
  if (!previous) return false;
  return [...BEFORE_OPERAND, T.then, T.else, T.and, T.or, T.not, T.between].some((type) =>
    tokenMatcher(previous, type),
  );
}
