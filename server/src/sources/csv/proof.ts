import { escapeRegex } from '../../sql/quote';
import { decimalOf, TEXT } from '../../sql/types';
import type { SourceFile } from '../files';
import type { Proof } from '../part';
import { chunksOf } from '../bytes';
import { LONGEST_RECORD, PIECE_BYTES } from '../text';

const WHOLE = String.raw`[1-9]\d*|0|-[1-9]\d*`;
const DAY = String.raw`[1-9]\d\d\d-\d\d-\d\d`;
const LINES_AT_ONCE = 64;
const LINE_FEED = 10;

/** The one way in which DuckDB prints each value of a type. It reads such a text rightly, or fails. */
function printedForm(type: string, delimiter: string): string | undefined {
  const { scale = 0, precision = 0 } = decimalOf(type) ?? {};
  if (scale > 0 && scale < precision) return String.raw`(?:${WHOLE}|-0(?=\.0*[1-9]))\.\d{${scale}}`;
  return {
    BIGINT: WHOLE,
    INTEGER: WHOLE,
    BOOLEAN: 'true|false',
    DATE: DAY,
    TIMESTAMP: String.raw`${DAY} (?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{0,5}[1-9])?`,
    // For text, plain means that there is nothing to trim.
    [TEXT]: String.raw`(?=[!-~])[^${delimiter}"\r\n]+(?<=[!-~])|"(?=[!-~])[^"\r\n]+(?<=[!-~])"`,
  }[type];
}

/**
 * Checks a file with one regular expression: that each line is one row of the right width, and which fields are always in
 * their printed form. DuckDB can read those straight into their types, which is much quicker than checking value by value.
 */
export class Prover implements Proof {
  readonly types: (string | undefined)[];
  rows = 0;
  isRegular = true;
  private patterns: { many: RegExp; one: RegExp };

  /** `wanted` has a type for each field that is worth proving. */
  constructor(
    private readonly delimiter: string,
    wanted: (string | undefined)[],
    /** Hears whenever something that seemed so turns out not to be. */
    private readonly onDoubt: () => void,
  ) {
    this.types = wanted.map((type) => (type && printedForm(type, delimiter) ? type : undefined));
    this.patterns = this.compile();
  }

  /** Pauses after each chunk of the file. Its bytes are taken as Latin-1: the patterns look at ASCII alone. */
  async *check(file: SourceFile, skip: number): AsyncGenerator<void> {
    let [rest, toSkip] = ['', skip];
    for await (const chunk of chunksOf(file)) {
      let start = 0;
      for (; toSkip > 0; toSkip--) start = chunk.indexOf(LINE_FEED, start) + 1;
      // Blank lines are harmless at the very end, so the last line that is not blank waits with them.
      const last = chunk.findLastIndex((byte) => byte > 13);
      const end = last < 0 ? 0 : chunk.lastIndexOf(LINE_FEED, last) + 1;
      while (start < end && this.isRegular) {
        const next = chunk.indexOf(LINE_FEED, rest ? start : Math.min(start + PIECE_BYTES, end - 1)) + 1;
        this.checkLines(rest + chunk.toString('latin1', start, next));
        [rest, start] = ['', next];
      }
      rest += chunk.toString('latin1', start);
      if (rest.length > LONGEST_RECORD) this.giveUp();
      if (!this.isRegular) return;
      yield;
    }
    this.checkLines(`${rest.slice(0, [...rest].findLastIndex((character) => character > '\r') + 1)}\n`);
  }

  private checkLines(text: string): void {
    try {
      this.matchLines(text);
    } catch (error) {
      // Millions of quotes in one value overflow the pattern's stack. The transcriber then names the limit.
      if (!(error instanceof RangeError)) throw error;
      this.giveUp();
    }
  }

  private matchLines(text: string): void {
    for (let at = 0; at < text.length && this.isRegular;) {
      const { many, one } = this.patterns;
      for (many.lastIndex = at; many.test(text); this.rows += LINES_AT_ONCE) at = many.lastIndex;
      for (one.lastIndex = at; one.test(text); this.rows++) at = one.lastIndex;
      if (at < text.length) this.expectLess(text, at);
    }
  }

  /** Gives up the claim on the first field that this line does not bear out. */
  private expectLess(text: string, start: number): void {
    let at = start;
    const failing = this.types.findIndex((type, index) => {
      const field = new RegExp(this.fieldPattern(type, index), 'y');
      field.lastIndex = at;
      const fits = field.test(text);
      at = field.lastIndex;
      return !fits;
    });
    if (this.types[failing] === undefined) return this.giveUp();
    this.types[failing] = undefined;
    this.patterns = this.compile();
    this.onDoubt();
  }

  private giveUp(): void {
    this.isRegular = false;
    this.onDoubt();
  }

  private fieldPattern(type: string | undefined, index: number): string {
    const anything = String.raw`"[^"\r\n]*(?:""[^"\r\n]*)*"|[^${this.delimiter}"\r\n]+`;
    const ending = index < this.types.length - 1 ? escapeRegex(this.delimiter) : String.raw`\r?\n`;
    return `(?:${(type && printedForm(type, this.delimiter)) ?? anything}|)${ending}`;
  }

  private compile(): { many: RegExp; one: RegExp } {
    const line = String.raw`(?![\r\n])${this.types.map((type, index) => this.fieldPattern(type, index)).join('')}`;
    return { many: new RegExp(`(?:${line}){${LINES_AT_ONCE}}`, 'y'), one: new RegExp(line, 'y') };
  }
}
