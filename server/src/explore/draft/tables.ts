import { columnName, looseName } from '../../analysis/names';
import type { CatalogTable, SourceColumn } from '../../protocol';
import { findTable } from '../../sources/databases/dialect';
import { spelled } from '../../syntax/spelling';
import { type DraftLoad, plainSource } from './model';

/** Only the time of a row's last change will do: by a business date, a run would miss changes to older rows. */
const MODIFIED =
  /^(row|record|date|time)?(last)?(updated?|modified|modification|changed|edited)(at|on|date|time|datetime|timestamp|ts|dt)?(utc)?$/;

/** Those that are named, as `table` or `schema.table`; or else all that are no views. */
export function chooseTables(connection: string, tables: CatalogTable[], wanted: string[]): CatalogTable[] {
  if (wanted.length === 0) return tables.filter(({ isView, columns }) => !isView && columns.length > 0);
  const names = tables.map(({ name }) => name);
  const schemas = [...new Set(names.flatMap((name) => name.slice(0, -1)))];
  const chosen = wanted.map((text) => {
    const isWhole = names.some((name) => name.at(-1) === text);
    return findTable(
      connection,
      isWhole ? [text] : text.split('.'),
      names,
      schemas.length > 0 ? ['public', ...schemas] : [],
    );
  });
  return tables.filter(({ name }) => chosen.includes(name));
}

export function draftTables(connection: string, chosen: CatalogTable[]): DraftLoad[] {
  const loads: DraftLoad[] = [];
  for (const table of chosen) {
    const isShared = chosen.some((other) => other !== table && other.name.at(-1) === table.name.at(-1));
    const wanted = loadNameOf(table.name.slice(isShared ? 0 : -1).join('_'));
    let name = wanted;
    for (let count = 2; loads.some((load) => load.name === name); count++) name = `${wanted}_${count}`;
    const key = table.primaryKey.map((column) => ({ column, optional: false }));
    const date = key.length > 0 ? table.columns.find(isModificationTime)?.name : undefined;
    loads.push({
      name,
      source: plainSource(''),
      remote: [connection, ...table.name].map(spelled).join('.'),
      strategy: key.length > 0 ? 'mirror' : 'replace',
      key,
      date,
      columns: [],
      remarks: remarksOn(key.length > 0, date),
      suggestions: [],
    });
  }
  return loads;
}

function loadNameOf(table: string): string {
  const name = columnName(table).replace(/_trapped$/, '$&_rows');
  return /^\p{L}/u.test(name) ? name : columnName(`table_${name}`);
}

function isModificationTime({ name, type = '' }: SourceColumn): boolean {
  return MODIFIED.test(looseName(name)) && /^(date|timestamp)/.test(type);
}

function remarksOn(hasKey: boolean, date: string | undefined): string[] {
  if (!hasKey) return ['It has no primary key, so each run reads it whole.'];
  if (date === undefined) return [];
  return [`Runs ask only for rows whose ${date} is new. Remove \`date\` if a row can change while ${date} does not.`];
}
