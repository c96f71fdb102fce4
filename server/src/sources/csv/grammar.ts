import { escapeRegex } from '../../sql/quote';
import { linesIn } from '../text';

export interface CsvRecord {
  /** Absent where its quotes are broken. It then is a single line, so that a stray quote cannot swallow the rows below. */
  cells?: string[];
  text: string;
  /** Where the next record starts, and how many lines further down that is. */
  next: number;
  lines: number;
}

const UNQUOTED_LINE = /([^"\r\n]*)(?:\r\n?|\n)/y;
const REST_OF_LINE = /([^\r\n]*)(?:\r\n?|\n|$)/y;

/**
 * Where records start and end. DuckDB's reader cannot go on after a stray quote, loses text where line ends are mixed, and
 * does not tell a row's line, so every file that is not plainly regular is cut into records here.
 */
export class CsvGrammar {
  private readonly field: RegExp;
  private readonly unclosed: RegExp;
  private readonly blank: RegExp;
  private readonly plainField: string;
  private readonly anyField: string;

  constructor(readonly delimiter: string) {
    const [between, inClass] = [escapeRegex(delimiter), delimiter.replace(/[\\\]^-]/, '\\$&')];
    const padding = `[${' \t\uFEFF'.replace(delimiter, '')}]*`;
    const quoted = '[^"]*(?:""[^"]*)*';
    this.field = new RegExp(
      `(?:${padding}"(${quoted})"${padding}|(?!${padding}")([^${inClass}\\r\\n]*))(${between}|\\r\\n?|\\n|$)`,
      'y',
    );
    this.unclosed = new RegExp(`${padding}"${quoted}$`, 'y');
    // Old programs end a file with Ctrl-Z.
    this.blank = new RegExp(`^(?:[\\s\\x1a${inClass}]|""(?!"))*$`);
    this.plainField = `(?:[^${inClass}"\\r\\n]*|"${quoted}")`;
    this.anyField = `[^${inClass}\\r\\n]*`;
  }

  isBlank(text: string): boolean {
    return this.blank.test(text);
  }

  /** A sticky pattern for a record of `width` fields, with nothing odd about it, up to its line end. */
  regular(width: number): RegExp {
    return new RegExp(
      `(?:${this.plainField}${escapeRegex(this.delimiter)}){${width - 1}}${this.plainField}(?=[\\r\\n])`,
      'y',
    );
  }

  /** A pattern that finds a line which has not `width` fields, if quotes are taken for ordinary characters. */
  lineOfOtherWidth(width: number): RegExp {
    const row = `(?:${this.anyField}${escapeRegex(this.delimiter)}){${width - 1}}${this.anyField}`;
    return new RegExp(String.raw`(?:^|\n|\r(?!\n))(?!${row}(?:[\r\n]|$))`);
  }

  /** Nothing where the record may go on past the end of `text`, unless that `isLast`. */
  recordAt(text: string, start: number, isLast: boolean): CsvRecord | undefined {
    UNQUOTED_LINE.lastIndex = start;
    const line = UNQUOTED_LINE.exec(text)?.[1];
    if (line !== undefined && UNQUOTED_LINE.lastIndex < text.length)
      return { cells: line.split(this.delimiter), text: line, next: UNQUOTED_LINE.lastIndex, lines: 1 };
    const cells: string[] = [];
    for (let at = start; ; at = this.field.lastIndex) {
      this.field.lastIndex = this.unclosed.lastIndex = at;
      const match = this.field.exec(text);
      if (!match) return !isLast && this.unclosed.test(text) ? undefined : lineAt(text, start, isLast);
      const [, quoted, bare = '', ending = ''] = match;
      cells.push(quoted?.replaceAll('""', '"') ?? bare);
      if (ending === this.delimiter) continue;
      const next = this.field.lastIndex;
      if (next === text.length && !isLast) return undefined;
      const whole = text.slice(start, next - ending.length);
      return { cells, text: whole, next, lines: linesIn(whole) };
    }
  }

  /** Whether a line leaves a quote open. */
  runsOn(line: string): boolean {
    return this.recordAt(`${line}\n\n`, 0, false) === undefined;
  }
}

export function lineAt(text: string, start: number, isLast: boolean): CsvRecord | undefined {
  REST_OF_LINE.lastIndex = start;
  const line = REST_OF_LINE.exec(text)?.[1] ?? '';
  return REST_OF_LINE.lastIndex === text.length && !isLast
    ? undefined
    : { text: line, next: REST_OF_LINE.lastIndex, lines: 1 };
}
