import { createHash } from 'node:crypto';
import { serially } from '../sql/compose';
import { literal } from '../sql/quote';
import { TEXT } from '../sql/types';
import { definitionsOf } from './definitions';
import { columnsOf, ownTable } from './format';
import type { Session } from './session';

export const RUNS_KEPT = 10;

const UNTIL = { name: '_until', type: 'INTEGER' };

export type Journalled = 'rows' | 'removed' | 'trapped' | 'history' | 'known';

/**
 * What one run changed in one load. Every row that Loadspec writes carries its `_run`, so the rows that a run added need
 * no record. The journal holds the rows that it took away or replaced, with `_until` naming that run.
 */
export class Journal {
  /** Whether this run itself can no longer be taken back. */
  private isErased = false;

  constructor(
    private readonly session: Session,
    private readonly load: string,
    private readonly run: number,
    /** The journal's tables; this list is kept current. */
    private readonly tables: string[],
  ) {}

  /** Call before the rows of `query` are changed or deleted. The text of a few rows is not worth the time to compress. */
  async keep(purpose: Journalled, query: string, { areFew = false } = {}): Promise<void> {
    const columns = await columnsOf(this.session, query);
    // A table for each shape: old rows never have to fit a later one.
    const shape = createHash('sha256').update(JSON.stringify(columns)).digest('hex').slice(0, 8);
    const name = `journal:${purpose}:${shape}${areFew ? ':few' : ''}`;
    const table = ownTable(this.load, name);
    if (!this.tables.includes(name)) {
      const texts = columns.filter(({ type }) => areFew && type === TEXT).map((column) => column.name);
      await this.session.run(`create table ${table} (${definitionsOf([UNTIL, ...columns], texts)})`);
      this.tables.push(name);
    }
    const before = `select ${this.run}, * from (${query}) where _run < ${this.run}`;
    await this.session.run(`insert into ${table} ${areFew ? serially(before) : before}`);
  }

  /** Forgets all but the last runs that changed the load, and gives the oldest that is kept. */
  async prune(): Promise<number | undefined> {
    if (this.isErased) await this.expire('true');
    const [oldest] = await this.session.rows<{ run: number }>(
      `select run from _loadspec.runs where load = ${literal(this.load)} and undo = 'possible'
       order by run desc limit 1 offset ${RUNS_KEPT - 1}`,
    );
    if (!oldest || (await this.expire(`run < ${oldest.run}`)) === 0) return undefined;
    for (const name of this.tables) {
      await this.session.run(`delete from ${ownTable(this.load, name)} where _until < ${oldest.run}`);
    }
    return oldest.run;
  }

  /** Forgets everything, for when values must be kept nowhere. */
  async erase(): Promise<void> {
    await this.expire('true');
    this.isErased = true;
    for (const name of this.tables.splice(0))
      await this.session.run(`drop table if exists ${ownTable(this.load, name)}`);
  }

  private expire(runs: string): Promise<number> {
    return this.session.run(
      `update _loadspec.runs set undo = 'expired' where load = ${literal(this.load)} and undo = 'possible' and ${runs}`,
    );
  }
}
