import { Failure } from '../failure';
import { identifier } from '../sql/quote';
import { code, listed } from '../words';
import { EngineError, type Session } from './session';

/** Raise it, with a migration, whenever a released warehouse would otherwise be misread. */
const FORMAT_VERSION = 1;

const BOOKKEEPING = `
  create schema if not exists _loadspec;
  create table _loadspec.format as select ${FORMAT_VERSION} as version;
  create table _loadspec.runs (
    run integer, spec varchar, load varchar, started_at timestamp, status varchar, undo varchar, report json);
  create table _loadspec.states (load varchar, _run integer, state json);
  create table _loadspec.deliveries (
    id integer, load varchar, _run integer, role varchar, name varchar, path varchar, file_date timestamp,
    size bigint, stamp varchar, digest varchar, reading varchar, status varchar, columns varchar[],
    rows bigint, first_row varchar, all_rows varchar, overwrites boolean);
  create table _loadspec.decisions (
    load varchar, review_id varchar, verdict varchar, applied boolean, decided_by varchar, decided_at timestamp, note varchar,
    before json, after json, _run integer);
  create table _loadspec.exports (load varchar, review_id varchar);
  create table _loadspec.workbooks (path varchar, stamp varchar)`;

const SHARED_RECORDS = [...BOOKKEEPING.matchAll(/create table (\S+)/g)].map(([, name]) => String(name));

/** The quoted name of one of a load's own records, such as `trapped`. No load's name holds a colon. */
export function ownTable(load: string, purpose: string): string {
  return `_loadspec.${identifier(`${load}:${purpose}`)}`;
}

/** With the schema alone, it would be a temporary table of that name, if there is one. */
export function mainTable(name: string): string {
  return `warehouse.main.${identifier(name)}`;
}

/** The two parts of a name that `mainTable` or `ownTable` gave. */
export function splitName(table: string): { schema: string; name: string } {
  const at = table.indexOf('."');
  return { schema: table.slice(0, at), name: table.slice(at + 1) };
}

export async function createBookkeeping(session: Session): Promise<void> {
  await session.run(BOOKKEEPING);
}

/** Whether the bookkeeping is there. Fails if this release cannot read it. */
export async function checkFormat(session: Session, file: string): Promise<boolean> {
  const lost = await lacking(session, SHARED_RECORDS, (name) => `warehouse.${name}`);
  if (lost.length === SHARED_RECORDS.length) return false;
  const [found] = lost.includes('_loadspec.format')
    ? []
    : await session.rows<{ version: number }>('select version from _loadspec.format');
  if (found && found.version !== FORMAT_VERSION)
    throw new Failure(
      `The warehouse ${file} has format version ${found.version}, and this Loadspec reads version ${FORMAT_VERSION}. Upgrade Loadspec to open it.`,
    );
  if (found && lost.length === 0) return true;
  throw new Failure(
    `The warehouse ${file} has lost Loadspec's own records in ${listed((lost.length > 0 ? lost : ['_loadspec.format']).map(code))}. Restore it from a backup, or move it away and load everything again.`,
  );
}

/** Those of `things` whose tables are not there, as committed. Listing the catalog would take longer than one probe for all. */
export async function lacking(
  session: Session,
  things: string[],
  tableOf: (thing: string) => string,
): Promise<string[]> {
  const areThere = (some: string[]): Promise<boolean> =>
    session.describe(`select 1 from ${some.map((thing, at) => `${tableOf(thing)} as t${at}`).join(', ')}`).then(
      () => true,
      (error: unknown) => {
        if (error instanceof EngineError && /^(Catalog|Binder) Error/.test(error.detail)) return false;
        throw error;
      },
    );
  if (things.length === 0 || (await areThere(things))) return [];
  const lost = [];
  for (const thing of things) if (!(await areThere([thing]))) lost.push(thing);
  return lost;
}

/** The columns of a table or view of the warehouse, in order. */
export async function columnsOf(session: Session, table: string): Promise<{ name: string; type: string }[]> {
  return session.describeHere(table);
}

/** The lower-case names of the tables and views that users see. */
export async function namesInUse(session: Session): Promise<Set<string>> {
  const here = `where database_name = 'warehouse' and schema_name = 'main'`;
  const rows = await session.rows<{ name: string }>(
    `select table_name as name from duckdb_tables() ${here} union all select view_name from duckdb_views() ${here}`,
  );
  return new Set(rows.map(({ name }) => name.toLowerCase()));
}
