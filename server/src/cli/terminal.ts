import fs from 'node:fs';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { messageOf, Refusal } from '../failure';
import { SPEC_LIMITS } from '../limits';
import type { SpecFile } from '../operations/spec';
import { TOO_LONG } from '../syntax/size';
import { harmless } from '../words';

export type Output = Writable & { isTTY?: boolean };

/** Where a command runs, so that tests can run one in their own process. */
export interface Terminal {
  cwd: string;
  stdout: Output;
  stderr: Output;
}

export const Status = { done: 0, failed: 1, refused: 2 } as const;
export type Status = (typeof Status)[keyof typeof Status];

const WIDEST_CELL = 24;
const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

/** A value cut to fit a table. */
export function cell(value: string | null): string {
  const text = harmless(value ?? '').replace(/\s/g, ' ');
  return text.length > WIDEST_CELL ? `${text.slice(0, WIDEST_CELL - 1)}…` : text;
}

export type Paint = (colour: keyof typeof COLOURS, text: string) => string;

export function painterFor(output: Output): Paint {
  const isColoured = output.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return (colour, text) => (isColoured ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text);
}

/** For text that a person reads. */
export function printLines(output: Output, lines: string[]): void {
  output.write(`${harmless(lines.join('\n'))}\n`);
}

export function printJson({ stdout }: Terminal, value: object): void {
  printLines(stdout, [JSON.stringify(value)]);
}

/** For text that a program may read: a file or a pipe gets it as it is. False asks to wait for `drain`. */
export function printData({ stdout }: Terminal, text: string): boolean {
  return stdout.write(stdout.isTTY ? harmless(text) : text);
}

/** Columns of text under their headers. `isNumber` columns stand to the right. */
export function tabulate(rows: string[][], isNumber: (column: number) => boolean = () => false): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string =>
    isNumber(column) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

export function readSpec({ cwd }: Terminal, label: string): SpecFile {
  const absolute = path.resolve(cwd, label);
  if (!fs.existsSync(absolute)) throw new Refusal(`There is no spec at ${label}.`);
  // No character takes more than three bytes for each unit of its length.
  if (fs.statSync(absolute).size > 3 * SPEC_LIMITS.characters) throw new Refusal(`${label}: ${TOO_LONG}`);
  try {
    return { path: absolute, label, text: new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(absolute)) };
  } catch (error) {
    throw new Refusal(`${label} cannot be read as a spec, which is a UTF-8 text file: ${messageOf(error)}`);
  }
}
