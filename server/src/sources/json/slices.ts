// Cuts JSON into slices of its own text. Every parser at hand, DuckDB's too, turns 1.10 into 1.1 and rounds long numbers.

const STRING = String.raw`"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u(?![dD][89a-fA-F])[\da-fA-F]{4}|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2})[^"\\\x00-\x1f]*)*"`;
export const SCALAR = String.raw`${STRING}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null`;
const MEMBER = new RegExp(String.raw`\s*(${STRING})\s*:\s*(?:(${SCALAR})|(?=[[{]))`, 'y');
const LOOSE_STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const LOOSE_SCALAR = new RegExp(String.raw`${LOOSE_STRING}|[^\s,\]}"]+`, 'ys');
const UP_TO_BRACKET = new RegExp(String.raw`[^"[\]{}]*(?:${LOOSE_STRING}[^"[\]{}]*){0,1000}`, 'ys');
const SPACING = new RegExp(String.raw`(${LOOSE_STRING})|\s+`, 'gs');

/** In a longer text, a pattern for all of it could have more to remember than its stack holds. */
export const LONGEST_MATCHED = 100_000;
const SHALLOW_DEPTH = 3;

function bracketed(depth: number): string {
  const inner = depth > 1 ? `|${bracketed(depth - 1)}` : '';
  return String.raw`[[{][^"[\]{}]*(?:(?:${LOOSE_STRING}${inner})[^"[\]{}]*)*[\]}]`;
}

/** An object or array of a few levels. It ends where `endOfValue` says. */
export const SHALLOW_VALUE = bracketed(SHALLOW_DEPTH);

function compact(depth: number): string {
  const value = depth > 1 ? `(?:${SCALAR}|${compact(depth - 1)})` : `(?:${SCALAR})`;
  return String.raw`\[(?:${value}(?:,(?!\])|(?=\])))*\]|\{(?:${STRING}:${value}(?:,(?!\})|(?=\})))*\}`;
}

/** Such a value, where it is valid and has no spacing. */
const COMPACT_VALUE = new RegExp(`^(?:${compact(SHALLOW_DEPTH)})$`);

export function isNested(value: string): boolean {
  return value[0] === '{' || value[0] === '[';
}

export function skipSpace(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) <= 32) at++;
  return at;
}

/** Where the value that starts at `start` ends, going by its quotes and brackets alone; -1 if it never does. */
export function endOfValue(text: string, start: number): number {
  if (text[start] !== '{' && text[start] !== '[') {
    LOOSE_SCALAR.lastIndex = start;
    return LOOSE_SCALAR.test(text) ? LOOSE_SCALAR.lastIndex : -1;
  }
  for (let [at, depth] = [start, 0]; ;) {
    UP_TO_BRACKET.lastIndex = at;
    UP_TO_BRACKET.test(text);
    const next = text[UP_TO_BRACKET.lastIndex];
    if (next === undefined || (next === '"' && UP_TO_BRACKET.lastIndex === at)) return -1;
    at = UP_TO_BRACKET.lastIndex + (next === '"' ? 0 : 1);
    if (next !== '"') depth += next === '{' || next === '[' ? 1 : -1;
    if (depth === 0) return at;
  }
}

/**
 * Calls `visit` for each member of the object at `start`, with its key and value as JSON text and where the value starts.
 * Gives the object's end, or -1 where it is no object or not valid. Nested values are not checked.
 */
export function visitMembers(
  text: string,
  start: number,
  visit: (key: string, value: string, at: number) => void,
): number {
  if (text[start] !== '{') return -1;
  let at = skipSpace(text, start + 1);
  if (text[at] === '}') return at + 1;
  for (;;) {
    MEMBER.lastIndex = at;
    const match = MEMBER.exec(text);
    if (!match) return -1;
    const end = match[2] === undefined ? endOfValue(text, MEMBER.lastIndex) : MEMBER.lastIndex;
    if (end < 0) return -1;
    const value = match[2] ?? text.slice(MEMBER.lastIndex, end);
    visit(match[1] ?? '', value, end - value.length);
    at = skipSpace(text, end) + 1;
    if (text[at - 1] === '}') return at;
    if (text[at - 1] !== ',') return -1;
  }
}

/** The same value without spacing, or nothing where it is not valid. */
export function compacted(nested: string): string | undefined {
  if (nested.length < LONGEST_MATCHED && COMPACT_VALUE.test(nested)) return nested;
  try {
    JSON.parse(nested);
  } catch {
    return undefined;
  }
  return /\s/.test(nested) ? nested.replace(SPACING, '$1') : nested;
}
