import { allOf, anyOf, sameIn } from '../../sql/compose';
import { identifier } from '../../sql/quote';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { isSupplied, suppliedColumns } from '../traps/corrections';
import { type Outcome, rowsWith } from './verdicts';

/** SQL for what orders the versions of a key. */
export interface Version {
  date: string;
  delivery: string;
}

/** The SQL that compares rows: by key, by values and by age. Arguments are table aliases. */
export class Versions {
  readonly keyNames: string[];

  private constructor(
    private readonly run: LoadRun,
    /** The columns that these rows have nothing to say about. */
    readonly missing: string[],
    /** Those of them that some rows have from a reviewer all the same. */
    private readonly supplied: string[],
    /** Whether a file came after one with a later `file_date`. If none did, ids alone order the deliveries. */
    readonly hasLateFiles: boolean,
  ) {
    this.keyNames = run.schema.key.map(({ name }) => identifier(name));
  }

  static async of(run: LoadRun, missing: string[]): Promise<Versions> {
    const { earlier, added } = run.deliveries;
    const loaded = [...(run.options.full ? [] : earlier), ...added].filter(
      ({ role, status }) => role === 'rows' && status === 'loaded',
    );
    const ordered = loaded.toSorted(
      (a, b) => Number((a.fileDate ?? '') > (b.fileDate ?? '')) - Number((a.fileDate ?? '') < (b.fileDate ?? '')),
    );
    const hasLateFiles =
      run.plan.strategy === 'upsert' && ordered.some((delivery, index) => delivery !== loaded[index]);
    if (hasLateFiles) {
      const ids = ordered.map(({ id }) => id).join(', ');
      await run.session.run(
        `create or replace temp table arrivals as from unnest([${ids}]) with ordinality as arrivals(id, place)`,
      );
    }
    const keys = run.schema.key.map(({ name }) => name);
    const kept = run.takesSnapshots ? [] : missing.filter((name) => !keys.includes(name));
    return new Versions(run, kept, await suppliedColumns(run, kept), hasLateFiles);
  }

  get compared(): string[] {
    return this.run.table.names
      .filter((name) => !this.missing.includes(name) && !this.run.schema.untracked.includes(name))
      .map(identifier);
  }

  keyOf(row: string): string {
    return this.keyNames.map((name) => `${row}.${name}`).join(', ');
  }

  sameKey(a: string, b: string): string {
    return this.run.schema.sameKey(a, b);
  }

  sameValues(staged: string, other: string): string {
    const corrections = this.supplied.map(
      (name) => `(${this.lacks(staged, name)} or ${sameIn(staged, other, [identifier(name)])})`,
    );
    return allOf([sameIn(staged, other, this.compared), ...corrections]);
  }

  /** What a staged row says, as one value. A delete mark says the same thing whatever its other values are. */
  contentOf(row: string): string {
    const values = this.compared.map((name) => `if(${row}._fate = ${Fate.mark}, null, ${row}.${name})`);
    return `row(${row}._fate, ${values.join(', ')})`;
  }

  /** Whether a staged row has nothing to say about one of the missing columns. */
  lacks(staged: string, name: string): string {
    return this.supplied.includes(name) ? `not ${isSupplied(this.run, staged, name)}` : 'true';
  }

  dateOf(row: string): string {
    const { date } = this.run.schema;
    return date === undefined ? 'null::integer' : `${row}.${identifier(date)}`;
  }

  staged(row: string): Version {
    return { date: this.dateOf(row), delivery: `${row}._file` };
  }

  stored(row: string): Version {
    return { date: this.dateOf(row), delivery: `${row}._delivery` };
  }

  /** A number that rises with `file_date`, and then with the order of delivery. The parts of one snapshot arrive together. */
  arrival(delivery: string): string {
    if (this.run.takesSnapshots) return '0::integer';
    return this.hasLateFiles
      ? `coalesce((select place from temp.arrivals where arrivals.id = ${delivery}), 0)`
      : `coalesce(${delivery}, 0)`;
  }

  /** The copy of a staged row in conflict counts as superseded, but is no more valid than that row. */
  isCopyInConflict(row: string): string {
    const having = (outcome: Outcome): string =>
      `(select *, ${this.arrival('_file')} as _arrival from temp.staged where _row in ${rowsWith([outcome])})`;
    return `(${row}._row in (select c._row from ${having('superseded')} as c semi join ${having('duplicate')} as d
      on ${this.sameKey('d', 'c')} and ${this.dateOf('d')} is not distinct from ${this.dateOf('c')} and d._arrival = c._arrival))`;
  }

  cameLater(a: Version, b: Version): string {
    return `${this.arrival(a.delivery)} > ${this.arrival(b.delivery)}`;
  }

  /** An empty date is older than any other. Of two reads of a database, the later is right whatever their dates are. */
  isNewer(a: Version, b: Version): string {
    const isOtherRead = `(${a.delivery} is distinct from ${b.delivery} and ${a.date} is not null and ${b.date} is not null)`;
    const isTie = anyOf([`${a.date} is not distinct from ${b.date}`, this.run.readsDatabase ? isOtherRead : 'false']);
    return `(case when ${isTie} then ${this.cameLater(a, b)} else coalesce(${a.date} > ${b.date}, ${b.date} is null) end)`;
  }
}
