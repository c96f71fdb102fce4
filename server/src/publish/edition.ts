import { OtherTable } from '../pipeline/links/tables';
import { OWN_COLUMNS } from '../pipeline/table';
import { identifier, literal } from '../sql/quote';
import { TEXT } from '../sql/types';
import type { Session } from '../warehouse/session';
import type { LoadState } from '../warehouse/state';

export interface Column {
  name: string;
  type: string;
}

export type KeyColumn = Column & { optional: boolean };

/** Tells the rows of a load with no key apart. */
const ROW_ID: KeyColumn = { name: '_row', type: OWN_COLUMNS._row, optional: false };

/** A load's table as it stands. Its `version` names the run that left it so, in a way that no other warehouse would. */
export class Edition {
  /** Without Loadspec's own. */
  readonly columns: Column[];
  readonly hasKey: boolean;
  readonly key: KeyColumn[];

  private constructor(
    readonly session: Session,
    private readonly table: OtherTable,
    private readonly state: LoadState,
    readonly version: string,
    readonly rows: number,
  ) {
    this.columns = table.columns.map(({ name, type = TEXT }) => ({ name, type }));
    this.hasKey = state.key.length > 0;
    this.key = this.hasKey
      ? state.key.map(({ name, optional }) => ({ name, optional, type: table.column(name).type ?? TEXT }))
      : [ROW_ID];
  }

  static async open(session: Session, load: string): Promise<Edition> {
    const table = await OtherTable.open(session, load);
    const [run] = await session.rows<{ version: string }>(
      `select ${VERSION} as version from _loadspec.runs where load = ${literal(load)} and run = ${table.version}`,
    );
    return new Edition(session, table, table.state as LoadState, run?.version ?? '', await session.count(table.sql));
  }

  get sql(): string {
    return this.table.sql;
  }

  /** A query of the keys whose rows differ since the version of that run. Nothing where the journal cannot tell. */
  async keysChangedSince(run: number | undefined): Promise<string | undefined> {
    const key = this.key.map(({ name, type }) => ({ name, type, sql: identifier(name) }));
    const delta = await this.table.deltaSince(String(run), key);
    const list = key.map(({ sql }) => sql).join(', ');
    return delta && `select ${list} from ${delta.added} union select ${list} from ${delta.taken}`;
  }

  /** The keys whose rows will differ once a run is taken back. */
  keysChangedFrom(run: number): Promise<string | undefined> {
    return this.keysChangedSince(this.state.versions.findLast((version) => version < run));
  }
}

/** A warehouse that was restored or made again uses the same numbers for other runs, but never the same moments. */
const VERSION = `'run ' || run || ' of ' || started_at`;

/** The run that a version names, if it was one of this warehouse. */
export async function runOf(session: Session, load: string, version: string): Promise<number | undefined> {
  const [found] = await session.rows<{ run: number }>(
    `select run from _loadspec.runs where load = ${literal(load)} and ${VERSION} = ${literal(version)}`,
  );
  return found?.run;
}
