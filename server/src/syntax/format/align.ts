import type { Statement } from '../tree';

/** A line of the formatted spec. */
export interface Row {
  depth: number;
  /** Each but the first starts with the space before it, if it has one. Empty on a line that is only a comment. */
  words: string[];
  comment?: string;
  afterBlank: boolean;
  /** On the first line of a statement. */
  kind?: Statement['kind'];
}

/** Clauses that line up when they follow one another. `stops` are the words that are padded, with whom they match. */
const LAYOUTS: Partial<Record<Statement['kind'], { family: string; stops: Record<number, string> }>> = {
  column: { family: 'columns', stops: { 1: 'name' } },
  computed: { family: 'columns', stops: { 1: 'name' } },
  connection: { family: 'connections', stops: { 1: 'name', 2: 'kind' } },
  link: { family: 'links', stops: { 1: 'name', 3: 'table' } },
  fix: { family: 'rules', stops: { 0: 'keyword', 1: 'column' } },
  rule: { family: 'rules', stops: { 0: 'keyword', 1: 'name' } },
};

/** One endless name must not be paid for on every line. */
const WIDEST_STOP = 200;

/** Pads the rows' words in place. */
export function align(rows: Row[]): void {
  for (const group of groupsOf(rows)) {
    const cells = group.flatMap(({ kind, words }) =>
      Object.entries((kind && LAYOUTS[kind]?.stops) ?? {})
        .map(([place, stop]) => ({ words, index: Number(place), stop }))
        .filter(({ index }) => index + 1 < words.length && widthOf(words[index]) <= WIDEST_STOP),
    );
    const widths = new Map<string, number>();
    for (const { words, index, stop } of cells)
      widths.set(stop, Math.max(widths.get(stop) ?? 0, widthOf(words[index])));
    for (const { words, index, stop } of cells)
      words[index] += ' '.repeat((widths.get(stop) ?? 0) - widthOf(words[index]));
  }
}

/** A blank line or a clause of another family ends a group; a comment or a clause's further lines do not. */
function groupsOf(rows: Row[]): Row[][] {
  const groups: Row[][] = [];
  let current: string | undefined;
  for (const row of rows) {
    if (row.afterBlank) current = undefined;
    if (!row.kind) continue;
    const family = LAYOUTS[row.kind]?.family;
    if (family && family === current) groups.at(-1)?.push(row);
    else if (family) groups.push([row]);
    current = family;
  }
  return groups;
}

/** In the columns of an editor, where an accent takes none and an East Asian letter two. */
function widthOf(word = ''): number {
  const wide = word.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu) ?? [];
  return [...word.replace(/\p{M}/gu, '')].length + wide.length;
}
