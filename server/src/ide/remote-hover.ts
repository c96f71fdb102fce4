import type { Connection } from '../analysis/plan';
import type { Catalog, CatalogTable } from '../protocol';
import { remoteOf } from '../syntax/tree';
import { counted } from '../words';
import { tablesCalled } from './catalogs';
import type { Hover } from './hover';
import { momentMarkdown, plainMarkdown, tableMarkdown } from './markdown';
import { type Knowledge, touches } from './mentions';

const MOST_COLUMNS = 40;

/** Of a connection, or of one of its tables. It never shows an address. */
export function remoteHover({ spec: { tree, plan }, catalogs }: Knowledge, offset: number): Hover | undefined {
  const remote = tree.loads
    .flatMap(({ clauses }) => clauses.map(remoteOf))
    .find((each) => each && touches(each, offset));
  const name = remote?.connection ?? tree.connections.find((each) => touches(each, offset))?.name;
  const connection = plan.connections.find((each) => each.name === name?.text.toLowerCase());
  if (!name || !connection) return undefined;
  const catalog = catalogs?.get(connection.name);
  if (touches(name, offset)) return { span: name, markdown: connectionMarkdown(connection, catalog) };

  const span = remote?.table.at(-1);
  if (!remote || !catalog || !span || !touches(span, offset)) return undefined;
  const written = remote.table.map(({ text }) => text);
  const [table, other] = tablesCalled(catalog, written);
  return table && !other ? { span, markdown: columnsMarkdown(table, catalog) } : undefined;
}

/** Such as `PostgreSQL 16.2, with 11 tables and 1 view`. */
export function summaryOf({ product, tables }: Catalog): string {
  const views = tables.filter(({ isView }) => isView).length;
  return `${product}, with ${counted(tables.length - views, 'table')}${views > 0 ? ` and ${counted(views, 'view')}` : ''}`;
}

function connectionMarkdown({ name, kind }: Connection, catalog: Catalog | undefined): string {
  const known = catalog
    ? `${plainMarkdown(summaryOf(catalog))}, as of ${momentMarkdown(catalog.fetchedAt)}`
    : 'Test Connection fetches its tables and columns.';
  return `**${plainMarkdown(name)}** ${kind}\n\n${known}`;
}

function columnsMarkdown({ name, isView, columns, primaryKey }: CatalogTable, { fetchedAt }: Catalog): string {
  const rows = columns
    .slice(0, MOST_COLUMNS)
    .map(({ name, type = '' }) => [plainMarkdown(name), plainMarkdown(type), primaryKey.includes(name) ? 'key' : '']);
  return [
    `**${plainMarkdown(name.join('.'))}** ${isView ? 'view' : 'table'}`,
    `${counted(columns.length, 'column')}, as of ${momentMarkdown(fetchedAt)}`,
    tableMarkdown(['Column', 'Type', ''], rows),
  ].join('\n\n');
}
