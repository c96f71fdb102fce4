import type { SourceFile } from '../files';
import type { ReadingContext } from '../part';
import { chunksOf } from '../bytes';
import { linesIn, LONGEST_RECORD, recordTooLong, type TextWindow } from '../text';
import { type CsvRecord, lineAt } from './grammar';
import type { CsvLayout } from './layout';
import type { TranscriptScan } from './scans';

const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
/** A record that is put together line by line is read again for each. */
const LONGEST_PIECED = 20_000;

/** One that `isRegular` has not been cut into cells, and is copied as it stands. */
type Found = Omit<CsvRecord, 'next'> & { isRegular?: true };

/** Copies a file's records to a transcript, and sets aside those that are no rows. */
export class CsvTranscriber {
  /** The first line of each record that has several, and how many lines those records have in all. */
  readonly spanning: number[] = [];
  spanned = 0;
  private readonly width: number;
  /** A line may stop short of columns that have no name. */
  private readonly leastWidth: number;
  /** The last records seen, which may yet turn out to be the footer. */
  private readonly tail: { line: number; record: Found }[] = [];
  private otherWidth?: RegExp;
  private hasNoticed = false;

  constructor(
    private readonly file: SourceFile,
    private readonly delivery: number,
    private readonly layout: CsvLayout,
    private readonly scan: TranscriptScan,
    private readonly context: ReadingContext,
  ) {
    this.width = layout.headers.length;
    this.leastWidth = context.source.ragged ? 1 : layout.headers.findLastIndex((header) => header.trim() !== '') + 1;
  }

  /** Gives how many lines it has read. */
  async all(window: TextWindow): Promise<number> {
    const { rowLimit = Infinity } = this.context;
    const { grammar } = this.layout;
    const regular = grammar.regular(this.width);
    const lastLine = this.layout.line + rowLimit;
    let { offset, line } = this.layout;
    while (line < lastLine && (offset < window.text.length || !window.isLast)) {
      const { text } = window;
      regular.lastIndex = offset;
      // A match at the very end might be the first half of a CRLF.
      if (regular.test(text) && regular.lastIndex + 1 < text.length && regular.lastIndex - offset <= LONGEST_RECORD) {
        const end = regular.lastIndex;
        line += this.takeRegular(line, text.slice(offset, end));
        offset = end + (text.charCodeAt(end) === CARRIAGE_RETURN && text.charCodeAt(end + 1) === LINE_FEED ? 2 : 1);
        continue;
      }
      const isOverlong = text.length - offset > LONGEST_RECORD;
      const record =
        grammar.recordAt(text, offset, window.isLast) ?? (isOverlong ? lineAt(text, offset, false) : undefined);
      if (record ? record.text.length > LONGEST_RECORD : isOverlong) throw recordTooLong(this.file, line);
      if (record) {
        this.take(line, record);
        [offset, line] = [record.next, line + record.lines];
      } else {
        await window.advance(offset, text.length - offset + 1);
        offset = 0;
      }
    }
    for (const { line, record } of this.tail) this.scan.aside(this.delivery, line, 'skipped', record.text);
    return line - this.layout.line;
  }

  /** Copies these lines alone. False if they are not whole records, or the file has not `total` lines. */
  async only(lines: number[], total?: number): Promise<boolean> {
    const { grammar } = this.layout;
    const regular = grammar.regular(this.width);
    let counted = 0;
    /** The lines so far of a record whose quote is open. */
    let open: { first: number; last: number; ended: string } | undefined;
    for await (const { found, passed } of pickLines(this.file, lines)) {
      counted = passed;
      for (const [line, own] of found) {
        if (open && (line !== open.last + 1 || open.ended.length > LONGEST_PIECED)) return false;
        const [first, ended] = open ? [open.first, open.ended + own] : [line, own];
        const text = ended.slice(
          0,
          ended.length - (ended.endsWith('\r\n') ? 2 : /[\r\n]/.test(ended.at(-1) ?? '') ? 1 : 0),
        );
        regular.lastIndex = 0;
        const isRegular = text !== '' && regular.test(`${text}\n`) && regular.lastIndex === text.length;
        open = !isRegular && grammar.runsOn(text) ? { first, last: line, ended } : undefined;
        if (isRegular) this.takeRegular(first, text);
        if (isRegular || open) continue;
        const record = grammar.recordAt(text, 0, true);
        if (record?.text !== text) return false;
        this.take(first, record);
      }
      if (total === undefined && counted >= (lines.at(-1) ?? 0)) return !open;
    }
    return !open && counted === total;
  }

  /** Gives how many lines it has. */
  private takeRegular(line: number, text: string): number {
    const lines = linesIn(text);
    if (this.context.source.footer > 0) this.take(line, { text, lines, isRegular: true });
    else if (text !== '') this.copy(line, { text, lines, isRegular: true });
    return lines;
  }

  private take(line: number, record: Found): void {
    if (this.layout.grammar.isBlank(record.text)) return;
    this.tail.push({ line, record });
    const ready = this.tail.length > this.context.source.footer ? this.tail.shift() : undefined;
    if (ready) this.copy(ready.line, ready.record);
  }

  private copy(line: number, record: Found): void {
    const { cells, text, lines, isRegular } = record;
    if (lines > 1) {
      this.spanning.push(line);
      this.spanned += lines;
      this.noticeSwallowed(line, record);
    }
    if (isRegular) this.scan.row(this.delivery, line, text);
    else if (cells && this.fits(cells)) this.scan.cells(this.delivery, line, cells);
    else this.scan.aside(this.delivery, line, 'malformed', text);
  }

  /** Two stray quotes, such as an inch mark below an opening one, make one valid record of several rows. */
  private noticeSwallowed(line: number, { text, lines }: Found): void {
    if (this.hasNoticed || this.width < 2) return;
    this.otherWidth ??= this.layout.grammar.lineOfOtherWidth(this.width);
    if (this.otherWidth.test(text)) return;
    this.hasNoticed = true;
    this.context.notify(
      `Quotes make one row of lines ${line} to ${line + lines - 1} of ${this.file.path}, though each looks like a row. If they are rows, put the values that have a quote in quotes, and double it there.`,
    );
  }

  /** Even an empty field too many is suspect: a stray separator has moved the values before it. */
  private fits(cells: string[]): boolean {
    if (cells.length <= this.width) return cells.length >= this.leastWidth;
    return this.context.source.ragged && cells.slice(this.width).every((cell) => cell.trim() === '');
  }
}

/** The wanted lines of a UTF-8 file, with their numbers, without decoding the others. */
async function* pickLines(
  file: SourceFile,
  wanted: number[],
): AsyncGenerator<{ found: [number, string][]; passed: number }> {
  const place = { line: 1, index: 0 };
  let begun = Buffer.alloc(0);
  for await (const chunk of chunksOf(file)) {
    const second = chunk.indexOf(LINE_FEED) + 1;
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    const first = Buffer.concat([begun, second > 0 ? chunk.subarray(0, second) : chunk]);
    const found =
      second > 0 ? [first, chunk.subarray(second, end)].flatMap((lines) => pickAmong(lines, wanted, place)) : [];
    begun = second > 0 ? Buffer.from(chunk.subarray(end)) : first;
    yield { found, passed: place.line - 1 };
  }
  const { line, index } = place;
  if (begun.length > 0) yield { found: line === wanted[index] ? [[line, begun.toString()]] : [], passed: line };
}

/** For whole lines. Moves `place` on: to the next line, and to the next one that is wanted. */
function pickAmong(lines: Buffer, wanted: number[], place: { line: number; index: number }): [number, string][] {
  const found: [number, string][] = [];
  let { line, index } = place;
  for (let start = 0, end; start < lines.length; start = end, line++) {
    end = lines.indexOf(LINE_FEED, start) + 1;
    if (line !== wanted[index]) continue;
    found.push([line, lines.toString('utf8', start, end)]);
    index++;
  }
  Object.assign(place, { line, index });
  return found;
}
