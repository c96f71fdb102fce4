import { lowerConnection } from '../analysis/connections';
import type { Connection } from '../analysis/plan';
import type { CatalogTable } from '../protocol';
import type { Expectation } from '../syntax/cursor';
import { parse } from '../syntax/parse';
import { spelled } from '../syntax/spelling';
import { remoteOf } from '../syntax/tree';
import { counted } from '../words';
import { type Catalogs, isInUsualSchema } from './catalogs';
import type { Completion } from './completion';

/** Most specs have none, and are spared the parser. */
export function connectionsIn(text: string): Connection[] {
  return /\bconnection\b/i.test(text) ? parse(text).connections.map(lowerConnection) : [];
}

/** Connections where a source or a target starts, and after one its schemas and tables. */
export function remoteNamesFor(text: string, { role, statement, at }: Expectation, catalogs?: Catalogs): Completion[] {
  const isTarget = statement.kind === 'publish';
  const remote = remoteOf(statement);
  if (role === 'connection' || (role === 'table' && 'source' in statement && !statement.source.scope)) {
    return connectionsIn(text)
      .filter(({ name, kind }) => name && (!isTarget || kind === 'postgres' || kind === 'redshift'))
      .map(({ name, kind }) => ({ kind: 'qualifier', label: name, detail: kind, insert: spelled(name) }));
  }
  if (role !== 'remote table' || !remote) return [];
  const { tables = [] } = catalogs?.get(remote.connection.text.toLowerCase()) ?? {};
  const schema = remote.table.find(({ start }) => start < at)?.text.toLowerCase();
  const isHere = (table: CatalogTable): boolean =>
    schema === undefined ? isInUsualSchema(table) : table.name.at(-2)?.toLowerCase() === schema;
  const schemas = new Set(schema === undefined ? tables.flatMap(({ name }) => name.slice(0, -1)) : []);
  // A table that is there already is rarely the one to publish to.
  return [
    ...(isTarget ? [] : tables.filter(isHere).sort(viewsLast).map(tableCompletion)),
    ...[...schemas].map((label): Completion => ({
      kind: 'qualifier',
      label,
      detail: 'schema',
      insert: spelled(label),
    })),
  ];
}

function viewsLast(a: CatalogTable, b: CatalogTable): number {
  return Number(a.isView) - Number(b.isView) || a.name.join().localeCompare(b.name.join(), 'en');
}

function tableCompletion({ name, isView, columns }: CatalogTable): Completion {
  const label = name.at(-1) ?? '';
  const detail = `${isView ? 'view' : 'table'}, ${counted(columns.length, 'column')}`;
  return { kind: 'table', label, detail, insert: spelled(label) };
}
