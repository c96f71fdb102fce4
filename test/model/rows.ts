// The model of one row: its types, fixes and rules (sections 4 and 5 of the contract).
import { COLUMNS, type Load } from './load';

export type Cells = Record<string, string>;
export type Row = { id: number | null; d: string | null; v: number | null; op: string | null; c?: number | null };

/** Orders versions: the date field, the file's date, the number of the delivery. An empty text is the oldest. */
export type Stamp = [date: string, fileDate: string, delivery: number];

export interface Origin {
  fileDate: string;
  delivery: number;
}

/** A line as the load sees it. In `row`, a value that did not convert is `undefined`. */
export interface Version extends Origin {
  line: string;
  fate: 'valid' | 'mark' | 'skipped' | 'fatal' | 'trapped' | 'rejected' | 'superseded';
  rules: string[];
  row: Row;
  stamp: Stamp;
  /** It comes from review, not from a file of this run. */
  isRechecked?: boolean;
  /** It repeats the stored version, which has this newer stamp. */
  standsSince?: Stamp;
}

const integer = (text) => (/^\d+(\.0)?$/.test(text) ? Number(text) : undefined);
const date = (text) => (/^\d{4}-\d\d-\d\d$/.test(text) ? text : undefined);
const CONVERSIONS = { id: integer, d: date, v: integer, op: String };

/** The column that each rule reads, where a reviewer can waive it. */
export const WAIVABLE = { big: 'v', odd: 'op' };

export function cellsOf(line: string, correction: Cells = {}): Cells | undefined {
  const fields = line.split(',');
  const isWhole = fields.length === COLUMNS.length;
  if (!isWhole && Object.keys(correction).length === 0) return undefined;
  return Object.fromEntries(COLUMNS.map((name, index) => [name, correction[name] ?? (isWhole ? fields[index] : '')]));
}

export function convert(cells: Cells | undefined): Row {
  const value = (name) => cells && (cells[name] === '' ? null : CONVERSIONS[name](cells[name]));
  return Object.fromEntries(COLUMNS.map((name) => [name, value(name)])) as Row;
}

export const computed = (load: Load, row: Row): Row => ({
  ...row,
  c: load.factor && typeof row.v === 'number' ? row.v * load.factor : null,
});

export function judge(load: Load, cells: Cells | undefined): Pick<Version, 'fate' | 'rules' | 'row'> {
  const typed = convert(cells);
  if (!cells) return { fate: 'trapped', rules: ['malformed_line'], row: typed };
  const row = computed(load, { ...typed, v: load.fixTo && typed.v === 30 ? load.fixTo : typed.v });
  if (row.op === load.skipped) return { fate: 'skipped', rules: [], row };

  const isMark = load.hasDeleteMarks && row.op === 'D';
  if (row.op === 'F') return { fate: 'fatal', rules: [], row };
  const needed = isMark ? ['id', ...(load.hasDate ? ['d'] : [])] : COLUMNS;
  const rules = [
    ...needed.map((name) => row[name] === undefined && `invalid_${name}`),
    load.hasKey && row.id === null && 'missing_key',
    isMark && load.hasDate && row.d === null && 'missing_d',
    !isMark && row.v > load.ceiling && 'big',
    row.op === 'X' && 'odd',
  ].filter(Boolean);
  return { fate: rules.length > 0 ? 'trapped' : isMark ? 'mark' : 'valid', rules, row };
}

export const show = (row: Row) => [row.id, row.d, row.v, row.op, row.c].join();

/** What a line holds, however its values are spelled. */
export function contentOf(line: string) {
  const row = convert(cellsOf(line));
  return line
    .split(',')
    .map((text, index) => row[COLUMNS[index]] ?? text)
    .join();
}

export function compare(a: Stamp, b: Stamp) {
  const index = a.findIndex((part, at) => part !== b[at]);
  return index < 0 ? 0 : a[index] < b[index] ? -1 : 1;
}

export function groups<T>(list: T[], by: (member: T) => unknown): T[][] {
  return [...new Set(list.map(by))].map((value) => list.filter((member) => by(member) === value));
}

/** The members of `list` that are left when each of `taken` has cancelled one like it. */
export function without<T>(list: T[], taken: T[], by: (member: T) => string): T[] {
  const left = taken.map(by);
  return list.filter((member) => {
    const index = left.indexOf(by(member));
    return index < 0 || !left.splice(index, 1);
  });
}
