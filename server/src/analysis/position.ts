/** A spec's mistakes are placed one after another, and there may be thousands. */
let indexed = { text: '', starts: [0] };

/** Both count from 1, as editors show them. A byte order mark takes no column. */
export function lineAndColumn(text: string, offset: number): { line: number; column: number } {
  if (indexed.text !== text) {
    const ends = [...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length);
    indexed = { text, starts: [text.startsWith('\uFEFF') ? 1 : 0, ...ends] };
  }
  const { starts } = indexed;
  let [line, beyond] = [0, starts.length];
  while (beyond - line > 1) {
    const middle = (line + beyond) >> 1;
    if ((starts[middle] ?? 0) <= offset) line = middle;
    else beyond = middle;
  }
  return { line: line + 1, column: Math.max(0, offset - (starts[line] ?? 0)) + 1 };
}
