import { tokenMatcher, type IToken } from 'chevrotain';
import type { Span } from './expression';
import type { NameRole } from './grammar/tolerant';
import { CONTINUATION_WORDS, isOneOf } from './keywords';
import { parse } from './parse';
import { keywordsAfter, readStatement, takes } from './statement';
import { AnyName, Numeral, OpenText, spanOf, T, Text, tokenize } from './tokens';
import type { LoadNode, Statement } from './tree';

/** What the grammar has a place for at a cursor. */
export interface Expectation {
  /** The word at the cursor; empty where there is none yet. */
  word: Span;
  /** Whether the word is the first, or the last, of its logical line. */
  startsLine: boolean;
  endsLine: boolean;
  keywords: string[];
  /** What a name there would stand for, where one may stand. */
  role?: NameRole;
  /** The text around the cursor, with a dummy name in the place of the word. `statement` and `load` are parts of it. */
  text: string;
  /** Where the dummy name starts in `text`. */
  at: number;
  statement: Statement;
  load?: LoadNode;
}

export const CURSOR_NAME = '_cursor_';
const DUMMY = ` ${CURSOR_NAME} `;

/** Puts a dummy name at the cursor and parses again. Gives nothing inside a comment, a text or a number. */
export function expectationAt(original: string, offset: number): Expectation | undefined {
  const { tokens, comments } = tokenize(original);
  const word = wordAt(tokens, comments, offset);
  if (!word) return undefined;
  // Nothing reaches past a `}`, so in a long spec the load at the cursor is all that needs parsing.
  const ends = tokens.filter(({ tokenType }) => tokenType === T['}']).map((token) => spanOf(token).end);
  const head = original.slice(
    ends.findLast((end) => end <= word.start),
    word.start,
  );
  const text =
    head +
    DUMMY +
    original.slice(
      word.end,
      ends.find((end) => end > word.start),
    );
  const isDummy = (token: IToken): boolean => token.startOffset === head.length + 1;
  const { lines, loads } = parse(text);
  const index = lines.findIndex(({ statement }) => statement.end > head.length);
  const line = lines[index];
  const dummy = line?.tokens.find(isDummy);
  if (!line || !dummy) return undefined;

  const before = line.tokens.slice(0, line.tokens.indexOf(dummy));
  const reading = readStatement([...before, dummy]);
  const above = before.length === 0 ? lines[index - 1]?.tokens : undefined;
  const continuations = above ? keywordsAfter(above, dummy).filter((each) => isOneOf(CONTINUATION_WORDS, each)) : [];
  return {
    word,
    startsLine: before.length === 0,
    endsLine: line.tokens.at(-1) === dummy,
    keywords: [...keywordsAfter(before, dummy), ...continuations],
    role: takes(reading, dummy) ? reading.roles.get(dummy) : undefined,
    text,
    at: dummy.startOffset,
    statement: line.statement,
    load: loads.find(({ start, end }) => start <= head.length && head.length < end),
  };
}

function wordAt(tokens: IToken[], comments: IToken[], offset: number): Span | undefined {
  const touches = (token: IToken): boolean => token.startOffset < offset && offset <= spanOf(token).end;
  if (comments.some(touches)) return undefined;
  const token = tokens.find(touches);
  if (token && tokenMatcher(token, AnyName)) return spanOf(token);
  const inText = token && tokenMatcher(token, Text) && (offset < spanOf(token).end || token.tokenType === OpenText);
  return inText || token?.tokenType === Numeral ? undefined : { start: offset, end: offset };
}
