import { Failure } from '../failure';
import { MOST_COLUMNS, refuseTooWide } from '../limits';
import { counted } from '../words';
import { OptionNeeded, type ReadingContext } from './part';

/** A line that is not blank, near the top of a file or sheet. */
export interface TopLine {
  line: number;
  cells: string[];
}

/** How many lines are looked at for the header and the dialect. */
export const TOP_LINES = 100;
const TITLE_LINES = 30;

export function firstHaving(lines: TopLine[], test: ((headers: string[]) => boolean) | undefined): TopLine | undefined {
  return test && lines.slice(0, TITLE_LINES).find(({ cells }) => cells.length <= MOST_COLUMNS && test(cells));
}

/** `where` names the file, or its sheet. `header none` gives line 0. */
export function findHeader(lines: TopLine[], where: string, context: ReadingContext): TopLine | undefined {
  const header = chooseHeader(lines, where, context);
  refuseTooWide(where, header?.cells.length ?? 0);
  return header;
}

function chooseHeader(lines: TopLine[], where: string, { source, clues, notify }: ReadingContext): TopLine | undefined {
  const [first] = lines;
  if (!first) return undefined;
  if (source.header === 'none') return { line: 0, cells: clues.declared };
  if (source.header !== undefined) {
    const stated = lines.find(({ line }) => line === source.header);
    if (stated) return stated;
    throw new Failure(`Line ${source.header} of ${where}, which \`header ${source.header}\` names, holds no header.`);
  }
  const isTitle = looksLikeTitle(lines);
  const settled = firstHaving(lines, clues.hasNeeded) ?? (isTitle ? firstHaving(lines, clues.hasKnown) : undefined);
  if (settled && settled !== first) {
    const passed = counted(lines.indexOf(settled), 'title line');
    notify(
      `Passed over ${passed} in ${where}; its header is on line ${settled.line}. \`header ${settled.line}\` says so outright.`,
    );
  }
  if (settled) return settled;
  if (isTitle) {
    const likely = lines.find((_, index) => !looksLikeTitle(lines.slice(index))) ?? first;
    throw new OptionNeeded(
      `Line ${first.line} of ${where} looks like a title. Say where the header is with \`header N\` after the path: probably \`header ${likely.line}\`.`,
      [{ header: likely.line }],
    );
  }
  if (looksLikeRow(lines)) {
    throw new OptionNeeded(
      `Line ${first.line} of ${where} looks like a row, not a header. Write \`header none\` and declare the columns, or \`header ${first.line}\` if it is one.`,
      [{ header: 'none' }],
      first.cells.length,
    );
  }
  return first;
}

function filled({ cells }: TopLine): number {
  return cells.filter((cell) => cell.trim() !== '').length;
}

function reach({ cells }: TopLine): number {
  return cells.findLastIndex((cell) => cell.trim() !== '') + 1;
}

function isNumberOrDate(cell: string): boolean {
  return /^\s*-?\d[\d.,:/\- T]*$/.test(cell);
}

/** A lone text above a table is a title, and so are a few texts above a longer line of nothing but words. */
function looksLikeTitle([first, ...below]: TopLine[]): boolean {
  const start = first ? below.findIndex((line) => filled(line) > filled(first)) : -1;
  const [top, ...rows] = below.slice(start);
  if (!first || !top || start < 0) return false;
  const isTable = rows.filter((row) => filled(row) > filled(first)).length >= rows.length / 2;
  // A header may leave its first column unnamed.
  if (filled(first) === 1) return isTable && (reach(first) === 1 || filled(top) > 2);
  return isTable && rows.length > 0 && reach(first) < reach(top) && !top.cells.some(isNumberOrDate);
}

/** It starts with a number or a date, and has them just where the next line does. */
function looksLikeRow([first, second]: TopLine[]): boolean {
  const shape = (line: TopLine): boolean[] => line.cells.map(isNumberOrDate);
  return !!first && !!second && shape(first)[0] === true && shape(first).join() === shape(second).join();
}
