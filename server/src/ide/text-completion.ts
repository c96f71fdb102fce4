import { tokenMatcher } from 'chevrotain';
import { TIME_ZONES } from '../analysis/catalog';
import { USUAL_ENCODINGS } from '../analysis/checks/file-options';
import { lowerLoad } from '../analysis/lower';
import type { FileSource } from '../analysis/plan';
import type { SourceSchema } from '../protocol';
import { expectationAt } from '../syntax/cursor';
import type { Span } from '../syntax/expression';
import { OpenText, spanOf, Text, tokenize } from '../syntax/tokens';
import { type Completion, scopeAt } from './completion';
import { comparedValues } from './sample-completion';
import type { Samples } from './sampled';

type WantedPath = 'data' | 'warehouse' | 'database' | 'folder';

/** What fits between the quotes at a cursor. Folders and workbooks are for the caller to read. */
export type TextCompletions = { replace: Span } & (
  | { kind: 'items'; items: Completion[] }
  | { kind: 'path'; folder: string; wanted: WantedPath }
  | { kind: 'sheet'; source: FileSource }
);

const OPTION_VALUES: Record<string, readonly string[]> = {
  encoding: USUAL_ENCODINGS,
  timezone: TIME_ZONES,
  decimal: [',', '.'],
  delimiter: [',', ';', '|', 'tab'],
};

/** Nothing where the cursor is in no text. */
export function completeText(
  text: string,
  offset: number,
  schemas?: ReadonlyMap<string, SourceSchema>,
  samples?: Samples,
): TextCompletions | undefined {
  // Most cursors have no quote before them on their line, and are spared the lexer.
  if (!text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset).includes("'")) return undefined;
  const { tokens } = tokenize(text);
  const index = tokens.findLastIndex(({ startOffset }) => startOffset < offset);
  const token = tokens[index];
  if (!token || !tokenMatcher(token, Text)) return undefined;
  const { start, end } = spanOf(token);
  if (token.tokenType !== OpenText && offset >= end) return undefined;
  // A quote that was just typed pairs up with the next one in the spec, wherever that is.
  const isOpen = token.tokenType === OpenText || token.image.includes('\n');
  const replace = { start: start + 1, end: isOpen ? offset : end - 1 };
  const rest = `${text.slice(0, start)}  ${text.slice(isOpen ? offset : end)}`;
  const expected = expectationAt(rest, start + 1);
  const before = tokens[index - 1]?.image.toLowerCase() ?? '';
  const items = (offered: Completion[]): TextCompletions => ({ kind: 'items', replace, items: offered });
  const path = (wanted: WantedPath): TextCompletions => {
    const folder = text.slice(replace.start, offset).replace(/[^/\\]*$/, '');
    return { kind: 'path', wanted, folder, replace: { ...replace, start: replace.start + folder.length } };
  };
  if (!expected) return items([]);

  const { statement, load } = expected;
  if (statement.kind === 'warehouse') return path('warehouse');
  if (statement.kind === 'review in' || statement.kind === 'publish') return path('folder');
  if (statement.kind === 'connection' && ['sqlite', 'duckdb'].includes(before)) return path('database');
  if (!('source' in statement)) {
    const scope = scopeAt(rest, expected, schemas);
    return items(scope ? comparedValues(expected, scope, samples).map(({ item }) => item) : []);
  }
  if (['from', 'each', 'all'].includes(before)) return path('data');
  if (before === 'sheet' && load) {
    const { source, keysFrom } = lowerLoad({ ...load, clauses: [statement] }, expected.text);
    return { kind: 'sheet', replace, source: keysFrom ?? source };
  }
  const values = Object.hasOwn(OPTION_VALUES, before) ? OPTION_VALUES[before] : [];
  return items((values ?? []).map((label) => ({ kind: 'value', label })));
}
