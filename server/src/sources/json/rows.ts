import { Failure } from '../../failure';
import { code, listed } from '../../words';
import type { SourceFile } from '../files';
import { OptionNeeded } from '../part';
import { linesIn, LONGEST_RECORD, recordTooLong, type TextWindow } from '../text';
import { endOfValue, skipSpace, visitMembers } from './slices';

/** A document is held in memory whole; JSON Lines may be of any size. */
const LONGEST_DOCUMENT = 500_000_000;

/** Takes one row's text. False stops the reading. */
export type TakeRow = (line: number, text: string) => boolean;

/** Finds the rows of a file: its lines, the items of an array, or objects one after another. */
export async function findRows(
  window: TextWindow,
  file: SourceFile,
  at: string | undefined,
  take: TakeRow,
): Promise<void> {
  await window.advance(0, LONGEST_RECORD / 16);
  if (at === undefined && isLines(window.text, file)) {
    await rowsOfLines(window, file, take);
    return;
  }
  await window.advance(0, LONGEST_DOCUMENT - window.text.length);
  if (!window.isLast) {
    throw new Failure(
      `${file.path} is longer than the ${LONGEST_DOCUMENT / 1e6} million characters that a JSON document may have. JSON Lines has no such limit.`,
    );
  }
  new JsonDocument(window.text, file, at, take).read();
}

/** Under a JSON Lines name, even a broken first line is just a line. */
function isLines(text: string, file: SourceFile): boolean {
  if (/^\s*(\[\s*[{\]]|\{\s*$)/m.exec(text)?.index === 0) return false;
  return /\.(jsonl|ndjson)(\.gz)?$/i.test(file.name) || /^\s*\{.*\}[ \t]*[\r\n]\s*\{/.test(text);
}

async function rowsOfLines(window: TextWindow, file: SourceFile, take: TakeRow): Promise<void> {
  for (let line = 1; ;) {
    const lines = window.text.split(window.text.includes('\r') ? /\r\n|\n|\r(?!$)/ : '\n');
    const unfinished = window.isLast ? '' : (lines.pop() ?? '');
    for (const text of lines) {
      if (text.length > LONGEST_RECORD) throw recordTooLong(file, line);
      const trimmed = text.trim();
      if (trimmed !== '' && !take(line, trimmed)) return;
      line++;
    }
    if (window.isLast) return;
    if (unfinished.length > LONGEST_RECORD) throw recordTooLong(file, line);
    await window.advance(window.text.length - unfinished.length, unfinished.length + 1);
  }
}

class JsonDocument {
  private line = 1;
  /** The lines before this offset have been counted. */
  private counted = 0;
  private isStopped = false;

  constructor(
    private readonly text: string,
    private readonly file: SourceFile,
    private readonly at: string | undefined,
    private readonly take: TakeRow,
  ) {}

  read(): void {
    const { text } = this;
    const first = skipSpace(text, 0);
    for (let start = first; start < text.length && !this.isStopped;) {
      const rows = this.at === undefined ? start : this.follow(start, this.at);
      if (text[rows] !== '[' && text[rows] !== '{') throw this.invalid(rows, 'expected an array of objects');
      const end = text[rows] === '[' ? this.items(rows) : this.endOf(rows);
      const next = skipSpace(text, rows === start ? end : this.endOf(start));
      if (text[rows] === '{') {
        if (start === first && next === text.length) this.refuseWrapper(rows);
        this.row(rows, end);
      }
      start = next;
    }
  }

  private items(start: number): number {
    let at = skipSpace(this.text, start + 1);
    while (this.text[at] !== ']' && !this.isStopped) {
      const end = this.endOf(at);
      this.row(at, end);
      at = skipSpace(this.text, end);
      if (this.text[at] === ',') at = skipSpace(this.text, at + 1);
      else if (this.text[at] !== ']') throw this.invalid(at, 'expected `,` or `]`');
    }
    return at + 1;
  }

  private row(start: number, end: number): void {
    if (end - start > LONGEST_RECORD) throw recordTooLong(this.file, this.lineOf(start));
    this.isStopped = !this.take(this.lineOf(start), this.text.slice(start, end));
  }

  private follow(start: number, path: string): number {
    return path.split('.').reduce((from, name) => {
      const members = this.membersOf(from);
      const found = members.get(name);
      if (found !== undefined) return found;
      const offered = members.size > 0 ? `; it has ${listed([...members.keys()].map(code))} there` : '';
      throw new Failure(`${this.file.path} has no \`${name}\` on the way to \`at '${path}'\`${offered}.`);
    }, start);
  }

  /** One object around an array of objects could be one row or many. */
  private refuseWrapper(start: number): void {
    const path = this.pathToRows(start, 5);
    if (path === undefined) return;
    const whole = [this.at, path].filter(Boolean).join('.');
    throw new OptionNeeded(
      `${this.file.path} is one JSON object. Say where its rows are, with \`at '${whole}'\` after the path; a file named .jsonl has a row on each line.`,
      [{ at: whole }],
    );
  }

  private pathToRows(start: number, depth: number): string | undefined {
    for (const [name, at] of depth > 0 ? this.membersOf(start) : []) {
      if (this.text[at] === '[' && this.text[skipSpace(this.text, at + 1)] === '{') return name;
      const deeper = this.pathToRows(at, depth - 1);
      if (deeper !== undefined) return `${name}.${deeper}`;
    }
    return undefined;
  }

  private membersOf(start: number): Map<string, number> {
    const members = new Map<string, number>();
    if (this.text[start] !== '{') return members;
    const end = visitMembers(this.text, start, (key, _, at) => members.set(JSON.parse(key) as string, at));
    if (end < 0) throw this.invalid(start, 'the object that starts here is broken or cut short');
    return members;
  }

  private endOf(start: number): number {
    const end = endOfValue(this.text, start);
    if (end < 0) throw this.invalid(start, 'the value that starts here is broken or cut short');
    return end;
  }

  /** Offsets only ever rise. */
  private lineOf(offset: number): number {
    if (offset > this.counted) {
      this.line += linesIn(this.text.slice(this.counted, offset)) - 1;
      this.counted = offset;
    }
    return this.line;
  }

  private invalid(offset: number, problem: string): Failure {
    const cause = offset >= this.text.length ? 'it is cut short' : problem;
    return new Failure(`${this.file.path} is not valid JSON at line ${this.lineOf(offset)}: ${cause}.`);
  }
}
