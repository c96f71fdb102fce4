import { columnName, matchName } from '../../analysis/names';
import { didYouMean } from '../../analysis/nearest';
import { Failure } from '../../failure';
import { oneOf } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { columnsOf, mainTable, namesInUse, ownTable } from '../../warehouse/format';
import type { Session } from '../../warehouse/session';
import { type LoadState, readState } from '../../warehouse/state';
import { code, listed } from '../../words';
import { OWN_COLUMNS } from '../table';

export interface OtherColumn {
  name: string;
  /** Quoted, as the table spells it. */
  sql: string;
  /** Absent where it has had no value yet. */
  type?: string;
}

/** The rows of a table that differ since a load last read it: the new versions, and the old ones. */
export interface Delta {
  added: string;
  taken: string;
}

/** A table of the warehouse that a load reads, as its source or through a link. */
export class OtherTable {
  private constructor(
    private readonly session: Session,
    readonly name: string,
    readonly columns: OtherColumn[],
    /** Absent for a table that Loadspec did not make. */
    readonly state: LoadState | undefined,
    /** Changes whenever its rows do. */
    readonly version: string,
  ) {}

  static async open(session: Session, name: string): Promise<OtherTable> {
    const names = await namesInUse(session);
    if (!names.has(name)) {
      throw new Failure(
        `The warehouse has no table \`${name}\`.${didYouMean(name, names, 'If a load makes it, run that one first.')}`,
      );
    }
    const state = await readState(session, name);
    const unsettled = state?.rebuild
      ? []
      : (state?.columns ?? []).filter(({ type }) => !type).map((column) => column.name);
    const columns = (await columnsOf(session, mainTable(name)))
      .filter((column) => !(column.name in OWN_COLUMNS))
      .map(({ name, type }) => ({
        name: columnName(name),
        sql: identifier(name),
        type: unsettled.includes(name) ? undefined : type,
      }));
    return new OtherTable(
      session,
      name,
      columns,
      state,
      state ? String(state.versions.at(-1)) : await digestOf(session, name),
    );
  }

  get sql(): string {
    return mainTable(this.name);
  }

  column(spelled: string): OtherColumn {
    const names = this.columns.map(({ name }) => name);
    const column = this.columns.find(({ name }) => name === matchName(spelled, names));
    if (column) return column;
    throw new Failure(
      `The table \`${this.name}\` has no column \`${spelled}\`.${didYouMean(spelled, names, `It has ${listed(names.map(code), 8)}.`)}`,
    );
  }

  /** Whether no two rows have the same values in these columns. */
  isUniqueBy(names: string[]): boolean {
    const key = this.state?.key ?? [];
    return key.length > 0 && key.every(({ name }) => names.includes(name));
  }

  /** Read from the journal. Nothing where that does not reach back so far, or the table has changed its shape since. */
  async deltaSince(seen: string | undefined, columns = this.columns): Promise<Delta | undefined> {
    const { state, session, name } = this;
    const since = Number(seen);
    if (!state?.versions.includes(since) || state.rebuild) return undefined;
    // Only the runs that changed rows have left any in the journal.
    const later = oneOf('run', state.versions.slice(state.versions.indexOf(since) + 1));
    if ((await session.count(`_loadspec.runs where load = ${literal(name)} and ${later} and undo = 'expired'`)) > 0)
      return undefined;
    const journals = state.journals.filter((journal) => journal.startsWith('journal:rows:'));
    const typed = columns.map(({ sql, type }) => (type ? `try_cast(${sql} as ${type}) as ${sql}` : sql)).join(', ');
    const taken = journals.map(
      (journal) => `from ${ownTable(name, journal)} where _until > ${since} and _run <= ${since}`,
    );
    return {
      added: `(from ${this.sql} where _run > ${since})`,
      taken: `(select ${typed} from (${[`from ${this.sql} where false`, ...taken].join(' union all by name ')}))`,
    };
  }
}

/** Nothing tells when someone else's table changes, so its rows are read for that. */
async function digestOf(session: Session, name: string): Promise<string> {
  const [row] = await session.rows<{ digest: string }>(
    `select count(*) || ':' || coalesce(sum(md5_number_lower(other::varchar)), 0) as digest from ${mainTable(name)} as other`,
  );
  return row?.digest ?? '';
}
