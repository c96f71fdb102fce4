import { Failure } from '../../failure';
import type { SourceFile } from '../files';
import { findHeader, firstHaving, TOP_LINES, type TopLine } from '../header';
import type { ReadingContext } from '../part';
import { recordTooLong, type TextWindow } from '../text';
import { CsvGrammar } from './grammar';

/** How one file is laid out. */
export interface CsvLayout {
  grammar: CsvGrammar;
  headers: string[];
  /** Where the rows start: in the window's text, and as a line. */
  offset: number;
  line: number;
}

interface TopRecord extends TopLine {
  next: number;
  lines: number;
}

interface Reading {
  grammar: CsvGrammar;
  top: TopRecord[];
}

/** Where two fit equally well the earlier wins, since commas turn up in text far more often. */
export const DELIMITERS = ['\t', ';', '|', ','];
const EXCEL_HINT = /^"?sep=([^"\r\n])"?(?:\r\n?|\n)/i;
const grammars = new Map<string, CsvGrammar>();

export function findLayout(window: TextWindow, file: SourceFile, context: ReadingContext): CsvLayout | undefined {
  const { source, clues } = context;
  if (
    window.text
      .slice(0, 200)
      .split(/[\r\n]/, 1)[0]
      ?.includes('\0')
  ) {
    throw new Failure(
      `${file.path} is not UTF-8 text. Name its \`encoding\`, such as \`encoding 'utf-16le'\`, or its kind with \`as\`.`,
    );
  }
  const hint = EXCEL_HINT.exec(window.text);
  const start = { offset: hint?.[0].length ?? 0, line: hint ? 2 : 1 };
  const read = (delimiter: string): Reading => topOf(window, start, delimiter, source.header);
  const stated = source.delimiter ?? hint?.[1];
  const fallback = source.decimal === ',' ? ';' : ',';
  const present = DELIMITERS.filter((delimiter) => window.text.includes(delimiter));
  let reading = (stated ? undefined : likeliest(present.map(read), context)) ?? read(stated ?? fallback);

  if (reading.top.length === 0 && !window.isLast) throw recordTooLong(file, start.line);
  if (reading.top.length === 0 && typeof source.header === 'number' && window.text.trim() !== '')
    throw new Failure(`${file.path} ends before line ${source.header}, which \`header ${source.header}\` names.`);
  const header = findHeader(reading.top, file.path, context);
  if (!header) return undefined;
  // In a file of one column, other separators are part of the values.
  if (header.cells.length === 1 && !stated) reading = read(fallback);
  const record = reading.top.find(({ line }) => line === header.line);
  if (record?.cells.length === 0)
    throw new Failure(`The header of ${file.path}, on line ${header.line}, has a quote that is out of place.`);
  const rows = reading.top.filter(({ line }) => line > header.line);
  const width = header.cells.length;
  // Some programs end every row, but not the header, with a separator.
  const trailing = rows.filter(({ cells }) => cells.length === width + 1 && cells[width]?.trim() === '').length;
  return {
    grammar: reading.grammar,
    headers: [...(record ? header.cells : clues.declared), ...(trailing > 1 && trailing > rows.length / 2 ? [''] : [])],
    ...(record ? { offset: record.next, line: record.line + record.lines } : start),
  };
}

function topOf(
  window: TextWindow,
  start: { offset: number; line: number },
  delimiter: string,
  header?: number | 'none',
): Reading {
  const grammar = grammars.get(delimiter) ?? new CsvGrammar(delimiter);
  grammars.set(delimiter, grammar);
  const top: TopRecord[] = [];
  for (let { offset, line } = start; offset < window.text.length && top.length < TOP_LINES;) {
    const record = grammar.recordAt(window.text, offset, window.isLast);
    if (!record) break;
    const isAboveHeader = typeof header === 'number' && line < header;
    if (!isAboveHeader && !grammar.isBlank(record.text))
      top.push({ line, cells: record.cells ?? [], next: record.next, lines: record.lines });
    [offset, line] = [record.next, line + record.lines];
  }
  return { grammar, top };
}

/** The separator that shows the columns that the load needs; failing that, the one that gives most lines the same width. */
function likeliest(readings: Reading[], { source, clues }: ReadingContext): Reading | undefined {
  const scored = readings.flatMap((reading) => {
    const needed = source.header === 'none' ? undefined : firstHaving(reading.top, clues.hasNeeded);
    const widths = reading.top.map(({ cells }) => cells.length);
    const withWidth = (width: number): number => (width > 1 ? widths.filter((other) => other === width).length : 0);
    const width = source.header === 'none' ? clues.declared.length : (needed?.cells.length ?? widths[0] ?? 0);
    if (source.decimal === ',' && reading.grammar.delimiter === ',' && width < 2) return [];
    const agreement = Math.max(withWidth(width) * 1.5, ...(needed ? [] : [...new Set(widths)].map(withWidth)));
    return agreement > 0 ? [{ reading, score: [needed ? 1 : 0, agreement, width] }] : [];
  });
  const difference = (a: number[], b: number[]): number =>
    b.map((value, index) => value - (a[index] ?? 0)).find(Boolean) ?? 0;
  return scored.sort((a, b) => difference(a.score, b.score))[0]?.reading;
}
