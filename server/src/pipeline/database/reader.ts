import type { DatabaseSource } from '../../analysis/plan';
import { refuseTooWide } from '../../limits';
import { connect } from '../../sources/databases/connect';
import type { Condition, Database, Fetched, RemoteColumn, RemoteRows } from '../../sources/databases/database';
import type { BoundPart } from '../../sources/rows';
import { withMark } from '../../sources/typed-field';
import type { Delivery } from '../../warehouse/deliveries';
import { refuseLacking } from '../columns/admit';
import { forRows, type Purpose, tableDelivery, tablePart } from '../intake/table-part';
import type { LoadRun } from '../load-run';

export type FetchedPart = BoundPart & { fetched: Fetched };

const snapshots = new WeakMap<LoadRun, Map<string, Database>>();

export function labelOf({ connection, relation }: DatabaseSource): string {
  return 'table' in relation ? [connection.name, ...relation.table].join('.') : `the query on ${connection.name}`;
}

/** All reads of one load see one snapshot of a database. */
async function snapshotOf(run: LoadRun, { connection }: DatabaseSource): Promise<Database> {
  const { warehouse, place } = run.request;
  const open = snapshots.get(run) ?? new Map<string, Database>();
  snapshots.set(run, open);
  const known = open.get(connection.name);
  if (known) return known;
  const { session, scratch } = warehouse;
  const database = await connect({ connection, address: place.addressOf(connection), session, scratch });
  warehouse.afterTransaction(() => database.close());
  open.set(connection.name, database);
  return database;
}

/** A table or a query of a database, with its columns bound to the load's. Ignored ones are never fetched. */
export class DatabaseReader {
  private constructor(
    private readonly run: LoadRun,
    readonly source: DatabaseSource,
    readonly database: Database,
    readonly remote: RemoteRows,
    /** By the names that the load has for them. */
    readonly columns: Map<string, RemoteColumn>,
    readonly delivery: Delivery,
  ) {}

  static async open(run: LoadRun, source: DatabaseSource, purpose: Purpose = forRows(run)): Promise<DatabaseReader> {
    const { schema, deliveries } = run;
    const database = await snapshotOf(run, source);
    const remote = await database.open(source.relation);
    const label = labelOf(source);
    refuseTooWide(label, remote.columns.length);
    const names = schema.bind(remote.columns.map(({ name }) => name));
    const only = purpose.role === 'keys' ? schema.keyInputs : undefined;
    const columns = new Map(
      remote.columns.flatMap((column, index) => {
        const name = names[index];
        const isWanted = name !== undefined && (!only || only.has(name));
        return isWanted ? [[name, column] as const] : [];
      }),
    );
    const had = deliveries.historyOf(purpose.role, { name: label, path: label }).at(-1)?.columns;
    const delivery = tableDelivery(run, purpose.role, label, !had || had.join() === [...columns.keys()].join());
    refuseLacking(schema.lacking(names, purpose.needed), names, tablePart(delivery, { fields: [], from: '' }).file);
    return new DatabaseReader(run, source, database, remote, columns, delivery);
  }

  /** The source's column, if the load stores its values with no fix. */
  plainColumn(name: string): RemoteColumn | undefined {
    const { schema } = this.run;
    const isFixed = schema.steps.some(({ column }) => schema.nameOf(column) === name);
    return isFixed ? undefined : this.columns.get(name);
  }

  async fetch(columns: RemoteColumn[], where?: Condition): Promise<Fetched> {
    const { warehouse, rowLimit } = this.run.request;
    const fetched = await this.remote.fetch({ columns, where, limit: rowLimit });
    warehouse.afterTransaction(() => fetched.release());
    return fetched;
  }

  async read(where?: Condition): Promise<FetchedPart> {
    return this.partOf(await this.fetch([...this.columns.values()], where));
  }

  /** `fetched` has all the columns. */
  partOf(fetched: Fetched): FetchedPart {
    const fields = fetched.fields.map((field) => withMark(field, this.run.plan.source.decimal));
    return { part: tablePart(this.delivery, { ...fetched, fields }), names: [...this.columns.keys()], fetched };
  }
}
