import { IF_NEW } from '../analysis/checks/column-uses';
import { warning, withFix, type Diagnostic } from '../analysis/diagnostic';
import { nearestName } from '../analysis/nearest';
import type { LoadPlan } from '../analysis/plan';
import type { Catalog, CatalogTable, SourceSchema } from '../protocol';
import { spelled } from '../syntax/spelling';
import { clausesOf, type SpecTree } from '../syntax/tree';

/** By the name of the connection. Only those that have been tested have one. */
export type Catalogs = ReadonlyMap<string, Catalog>;

const USUAL_SCHEMAS = ['public', 'main'];

/** The tables that a name may mean. Which schema a bare name is in is up to the server, so each is a candidate. */
export function tablesCalled({ tables }: Catalog, written: string[]): CatalogTable[] {
  const called = (fold: (name: string) => string): CatalogTable[] =>
    tables.filter(({ name }) =>
      written.every((part, index) => fold(part) === fold(name.at(index - written.length) ?? part)),
    );
  const exact = called((name) => name);
  const found = exact.length > 0 ? exact : called((name) => name.toLowerCase());
  const usual = found.filter(isInUsualSchema);
  return usual.length > 0 ? usual : found;
}

export function isInUsualSchema({ name }: CatalogTable): boolean {
  return name.length === 1 || USUAL_SCHEMAS.includes(name[0] ?? '');
}

/** The columns of the loads that read a known table, by load name. */
export function schemasIn(catalogs: Catalogs, loads: LoadPlan[]): [string, SourceSchema][] {
  return loads.flatMap(({ name, upstream }): [string, SourceSchema][] => {
    if (upstream?.kind !== 'database' || !('table' in upstream.relation)) return [];
    const catalog = catalogs.get(upstream.connection.name);
    const [table, other] = catalog ? tablesCalled(catalog, upstream.relation.table) : [];
    return table && !other ? [[name, { columns: table.columns, primaryKey: table.primaryKey, fetched: true }]] : [];
  });
}

/** Warnings, since the database may have changed since its tables were fetched. */
export function* checkRemoteTables({ loads }: SpecTree, catalogs: Catalogs): Iterable<Diagnostic> {
  for (const { source, broken } of loads.flatMap((load) => clausesOf(load, 'from', 'keys from'))) {
    const { connection, table: parts = [], end = 0 } = source.remote ?? {};
    const catalog = catalogs.get(connection?.text.toLowerCase() ?? '');
    const written = parts.map(({ text }) => text);
    if (broken || !catalog || !parts[0] || tablesCalled(catalog, written).length > 0) continue;
    // Where the list has no schemas, as MySQL's, it tells nothing of a table in another database.
    if (catalog.tables.every(({ name }) => name.length < written.length)) continue;
    const names = catalog.tables.map(({ name }) => name.slice(-written.length).map(spelled).join('.'));
    const typed = written.map(spelled).join('.');
    const meant = nearestName(typed, names);
    const message = `\`${connection?.text}\` has no table \`${typed}\`. ${meant ? `Did you mean \`${meant}\`?` : IF_NEW}`;
    const unknown = warning('unknown-table', { start: parts[0].start, end }, message);
    yield meant ? withFix(unknown, meant) : unknown;
  }
}
