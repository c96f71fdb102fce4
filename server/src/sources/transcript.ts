import fs from 'node:fs';

/** Lines are encoded while they are young: the collector is slow to move text that is made of many small strings. */
const WAITING_CHARACTERS = 1 << 14;
const BUFFER_BYTES = 1 << 20;
const MOST_BYTES_IN_CHARACTER = 3;

/** A temporary file of rows in a form that DuckDB cannot misread, each with its origin. Many files can share one. */
export class Transcript {
  private waiting = '';
  private buffer?: Buffer;
  private filled = 0;
  private longest = 0;

  constructor(private readonly path: string) {}

  write(line: string): void {
    this.waiting += `${line}\n`;
    if (line.length > this.longest) this.longest = line.length;
    if (this.waiting.length <= WAITING_CHARACTERS) return;
    if (this.filled + this.waiting.length * MOST_BYTES_IN_CHARACTER > BUFFER_BYTES) this.flush();
    else this.filled += (this.buffer ??= Buffer.allocUnsafe(BUFFER_BYTES)).write(this.waiting, this.filled);
    this.waiting = '';
  }

  /** Makes all that was written readable. */
  flush(): { path: string; longestBytes: number } {
    if (this.buffer) fs.appendFileSync(this.path, this.buffer.subarray(0, this.filled));
    fs.appendFileSync(this.path, this.waiting);
    [this.waiting, this.filled] = ['', 0];
    return { path: this.path, longestBytes: this.longest * MOST_BYTES_IN_CHARACTER + 1 };
  }
}
