import { tokenMatcher, type IToken } from 'chevrotain';
import type { Reading } from './grammar/statements';
import {
  CLAUSE_WORDS,
  CONNECTION_OPTIONS,
  FILE_OPTIONS,
  isOneOf,
  listOfWords,
  RESERVED_WORDS,
  TOP_LEVEL_WORDS,
} from './keywords';
import { hasPassword } from './secrets';
import { AnyName, contentOf, keywordOf, OpenName, OpenText, QuotedName, spanOf, Stray, T, Text } from './tokens';
import { remoteOf, type StatementBody, type SyntaxProblem } from './tree';

/** The keywords that may end a statement, as candidates for a misspelt one. */
const LAST_WORDS: Partial<Record<StatementBody['kind'], readonly string[]>> = {
  from: FILE_OPTIONS,
  'keys from': FILE_OPTIONS,
  column: ['required', 'optional', 'format', 'from'],
  reconcile: ['by', 'sum'],
  backfill: ['every'],
  date: ['lookback'],
  connection: CONNECTION_OPTIONS,
  fix: ['when', 'and', 'or'],
  rule: ['message', 'and', 'or', 'between', 'like'],
};

/** The first thing wrong with a line: whatever follows a mistake is mostly its echo. */
export function firstProblem(tokens: IToken[], reading: Reading, inLoad: boolean): SyntaxProblem | undefined {
  const open = tokens.find(({ tokenType }) => tokenType === OpenText || tokenType === OpenName);
  if (open) return { ...spanOf(open), message: `The closing ${open.image[0] ?? ''} is missing.` };

  const [gap] = reading.gaps;
  const found = gap ? gap.found : reading.rest;
  const previous = found ? tokens[tokens.indexOf(found) - 1] : tokens.at(-1);
  if (!found) {
    return gap && previous && { ...spanOf(previous), message: `Expected ${gap.wanted} after ${shown(previous)}.` };
  }
  const advice = adviceOnClause(reading.body, found, previous) ?? adviceOn(found, previous, gap?.wanted);
  if (advice) return { ...spanOf(found), message: advice };
  if (gap) return { ...spanOf(found), message: `Expected ${gap.wanted}, not ${shown(found)}.`, expected: gap.keywords };
  if (!previous) return unknownStart(found, inLoad);
  const message = `Expected the end of the clause, not ${shown(found)}.`;
  if (!isOneOf(CLAUSE_WORDS, keywordOf(found))) {
    return { ...spanOf(found), message, expected: LAST_WORDS[reading.body.kind] };
  }
  return { ...spanOf(found), message: `${message} Each clause takes a line of its own.` };
}

function unknownStart(found: IToken, inLoad: boolean): SyntaxProblem {
  const expected = inLoad ? CLAUSE_WORDS : TOP_LEVEL_WORDS;
  const message = inLoad
    ? `No clause starts with ${shown(found)}.`
    : `Expected ${listOfWords(TOP_LEVEL_WORDS)}, not ${shown(found)}.`;
  return { ...spanOf(found), message, expected };
}

function adviceOnClause(body: StatementBody, found: IToken, previous: IToken | undefined): string | undefined {
  if (body.kind === 'link' && keywordOf(found) === 'and') return 'Write a comma between the columns of a link.';
  if (body.kind === 'link' && found.tokenType === T['.']) {
    return "A link takes plain names, with this load's column first: `link customer to customers on customer_id = id`.";
  }
  if (remoteOf(body) && found.tokenType === T['.']) {
    return 'A table is written `connection.table` or `connection.schema.table`. The connection names the database.';
  }
  const table = 'source' in body ? body.source.table : undefined;
  if (!table || previous?.startOffset !== table.start) return undefined;
  if (found.startOffset === table.end && !tokenMatcher(found, Text)) {
    return "A table has a plain name, and a path stands in single quotes, as in `from 'data.csv'`.";
  }
  const isQuery = ['query', 'select'].includes(previous.image.toLowerCase());
  return isQuery ? "A query stands in single quotes, as in `from query 'select …'`." : undefined;
}

/** For the slips that habits from other languages and from word processors lead to. */
function adviceOn(found: IToken, previous: IToken | undefined, wanted = ''): string | undefined {
  if (previous?.image.toLowerCase() === 'select' && tokenMatcher(found, AnyName)) {
    return 'An expression cannot hold a subquery: it sees one row at a time.';
  }
  if (tokenMatcher(found, QuotedName) && wanted.endsWith('single quotes')) {
    return `Expected ${wanted}: double quotes are for column names.`;
  }
  if (found.tokenType === Stray) {
    if ('‘’“”`'.includes(found.image))
      return `Write ' around a text, or " around a column name, in place of ${found.image}.`;
    if (found.image === ';') return 'A clause ends with its line. Remove the `;`.';
    if (found.image === '&') return 'Write `and` in place of `&`.';
  }
  if (found.image === '#' || (!previous && [T['//'], T['/']].includes(found.tokenType)))
    return 'A comment starts with `--`.';
  if (wanted === 'a value' && RESERVED_WORDS.has(keywordOf(found))) {
    return `Expected a value before ${shown(found)}. A column of that name is written "${found.image}".`;
  }
  return undefined;
}

function shown(token: IToken): string {
  if (token.image.includes('://') || hasPassword(contentOf(token))) return 'an address';
  const [line = ''] = token.image.split(/[\r\n]/, 1);
  const text = line.length > 40 ? `${line.slice(0, 40)}…` : line;
  if (/^\p{C}$/u.test(text))
    return `the invisible character U+${(text.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`;
  return tokenMatcher(token, Text) ? text : `\`${text}\``;
}
