import { anyOf, lookUp, oneOf } from '../../sql/compose';
import { identifier } from '../../sql/quote';
import { type Evaluation, valueName } from '../evaluate/evaluate';
import { Fate, type Flag, flagText } from '../evaluate/flags';
import { proofOf } from '../intake/plain';
import type { LoadRun } from '../load-run';
import type { Input } from './input';

interface Tally {
  delivery: number;
  fate: Fate;
  rows: number;
  /** How many have a value that did not convert. */
  misfits: number;
  firstRow: string;
}

/**
 * Evaluated rows, in the temporary view `staged`: the columns by their names, `_row` (in order of arrival, and unique in
 * the load), and the rest of what `evaluate` gives. A row that a decision bears on also has its `_content` and `_standing`.
 */
export class Staged {
  /** The `_row` of each delivery's last line. */
  lastRows: bigint[] = [];
  /** A condition for the stored rows that came from this stage. */
  isOwnRow = 'false';
  private tallies: Tally[] = [];
  /** From the staging table's `rowid` to `_row`. */
  private rowShift = 0n;
  private view = '';
  private hasOverrides = false;

  constructor(
    private readonly run: LoadRun,
    readonly input: Input,
    readonly evaluation: Evaluation,
  ) {}

  get flags(): Flag[] {
    return this.evaluation.flags;
  }

  get hasMisfits(): boolean {
    return this.tallies.some(({ misfits }) => misfits > 0);
  }

  /** The rows of each delivery, without its footer and repeated headers. */
  get rowsByDelivery(): Map<number, number> {
    const rows = new Map<number, number>();
    for (const tally of this.tallies.filter(({ fate }) => fate !== Fate.aside && fate !== Fate.blank)) {
      rows.set(tally.delivery, (rows.get(tally.delivery) ?? 0) + tally.rows);
    }
    return rows;
  }

  /** All but blank lines. */
  get read(): number {
    return this.tallies.reduce((sum, { rows }) => sum + rows, 0) - this.count(Fate.blank);
  }

  has(column: string): boolean {
    return this.evaluation.columns.some(({ name }) => name === column);
  }

  count(...fates: Fate[]): number {
    return this.tallies.reduce((sum, { fate, rows }) => sum + (fates.includes(fate) ? rows : 0), 0);
  }

  /** Those of `among` that some row of a query has raised. */
  async raisedIn(rows: string, among: Flag[]): Promise<Flag[]> {
    const counts = among.map((flag) => `count(${flagText(this.flags, flag)})`).join(', ');
    const [found] = await this.run.session.rows<{ counts: number[] }>(`select [${counts}] as counts from ${rows}`);
    return among.filter((_, index) => found?.counts[index]);
  }

  /** Runs the evaluation. Clean rows' texts are left out, and so is what would be NULL in every row. */
  async fill(): Promise<void> {
    await this.run.session.run(
      `create or replace temp table staging as select * exclude (${this.unused.join(', ')}) from (${this.evaluation.sql})`,
    );
  }

  /** Numbers the rows, and makes the view. */
  async publish(): Promise<void> {
    const { run } = this;
    await this.tally('(select *, rowid as _row from temp.staging)');
    const firstRows = new Map<number, bigint>();
    const rows = new Map<number, number>();
    for (const { delivery, firstRow, rows: count } of this.tallies) {
      const first = firstRows.get(delivery);
      if (first === undefined || BigInt(firstRow) < first) firstRows.set(delivery, BigInt(firstRow));
      rows.set(delivery, (rows.get(delivery) ?? 0) + count);
    }
    const lineShifts: [number, string][] = [];
    for (const { part } of this.input.parts ?? []) {
      const { file, delivery, inPlace, format } = part;
      if (!inPlace && format !== 'table') continue;
      // Two readers that agree on the count: no row is lost, and a row's place tells its line.
      if (inPlace && proofOf(run, part)?.rows !== rows.get(delivery))
        run.startAgainWith(({ irregular }) => irregular.add(file.absolute));
      lineShifts.push([delivery, String(BigInt((inPlace?.skip ?? 0) + 1) - (firstRows.get(delivery) ?? 0n))]);
    }
    const first = [...firstRows.values()].reduce((least, row) => (row < least ? row : least), 2n ** 62n);
    this.rowShift = BigInt(run.state.nextRow) - first;
    this.lastRows = [...firstRows].map(
      ([delivery, row]) => row + this.rowShift + BigInt((rows.get(delivery) ?? 1) - 1),
    );
    const rowCount = this.read + this.count(Fate.blank);
    this.isOwnRow = `_row >= ${run.state.nextRow} and _row < ${run.state.nextRow + rowCount}`;
    run.state.nextRow += rowCount;

    const values = this.evaluation.columns
      .map(({ name }) => `${valueName(name)} as ${identifier(name)}, `)
      .concat(this.evaluation.extras.map((name) => `${name}, `))
      .join('');
    const [line, item, part] = ['_line', '_item', '_part'].map((name) => (this.unused.includes(name) ? 'null' : name));
    this.view = `select ${values}s.rowid + (${this.rowShift}) as _row, _file, _hash, _fate, _flags,
      coalesce(${line}, s.rowid + ${lookUp('_file', lineShifts)}) as _line, ${item}::varchar as _item, ${part}::varchar as _part,
      null::varchar as _content, null::varchar as _standing from temp.staging as s`;
    await run.session.run(`create or replace temp view staged as ${this.view}`);
  }

  /** Puts the rows of a query, which has the view's columns, in the place of those with the same `_row`. */
  async override(rows: string): Promise<void> {
    const { session } = this.run;
    if ((await session.run(`create or replace temp table overrides as ${rows}`)) === 0) return;
    await session.run(
      `create or replace temp view staged as from (${this.view}) where _row not in (select _row from temp.overrides) union all by name from temp.overrides`,
    );
    this.hasOverrides = true;
    await this.tally('temp.staged');
  }

  /** Makes the rows of a query, which were copied from the view, all that is staged. */
  async narrowTo(rows: string): Promise<void> {
    await this.run.session.run(`create or replace temp view staged as ${rows}`);
    await this.tally('temp.staged');
    this.isOwnRow = '_row in (select _row from temp.staged)';
  }

  /** Takes out the rows whose `_row` the query gives, as if they had never been read. */
  async drop(rows: string): Promise<void> {
    const { session } = this.run;
    if ((await session.run(`create or replace temp table dropped as ${rows}`)) === 0) return;
    await session.run(`delete from temp.staging where rowid in (select _row - (${this.rowShift}) from temp.dropped)`);
    if (this.hasOverrides)
      await session.run('delete from temp.overrides where _row in (select _row from temp.dropped)');
    await this.tally('temp.staged');
  }

  private get unused(): string[] {
    const { parts } = this.input;
    const isInPlace = parts?.length && parts.every(({ part }) => part.inPlace);
    return [
      '_texts',
      ...(isInPlace ? ['_line'] : []),
      ...(parts ? ['_item'] : []),
      ...(this.run.plan.replaceBy.length === 0 ? ['_part'] : []),
    ];
  }

  private async tally(from: string): Promise<void> {
    const hasMisfit = anyOf(
      this.flags.filter(({ misfitOf }) => misfitOf).map((flag) => `${flagText(this.flags, flag)} is not null`),
    );
    this.tallies = await this.run.session.rows(
      `select _file as delivery, _fate as fate, count(*) as "rows", min(_row)::varchar as "firstRow",
         count(*) filter (case when _flags is not null then ${hasMisfit} end) as misfits from ${from} group by all`,
    );
  }
}

/** A condition on staged rows. */
export function hasFate(row: string, ...fates: Fate[]): string {
  // DuckDB applies a range before it reads a row's other columns, and a list only afterwards.
  return oneOf(`${row}._fate`, fates.toSorted());
}
