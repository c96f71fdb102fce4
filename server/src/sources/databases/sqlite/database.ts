import { Failure } from '../../../failure';
import { identifier } from '../../../sql/quote';
import { familyOf, isNumeric, TEXT } from '../../../sql/types';
import type { Database, DatabaseContext, RemoteColumn, RemoteRows, RemoteTable } from '../database';
import { amongEach, type Dialect, findTable, queryAsTable, withinYears } from '../dialect';
import { machineClock } from '../machine-clock';
import { byName, remoteRows } from '../remote-rows';
import { spoolRows } from '../spool-rows';
import { fitSql, SqliteFile } from './file';
import { sqliteColumn, typeOf } from './values';

const QUOTED = /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]/;
const COMMENT = /--[^\n]*|\/\*.*?\*\//;
const NUMBER = /^-?[\d.]+(e[-+]?\d+)?$/;

const DIALECT: Dialect = {
  name: identifier,
  comparable(column) {
    const { type = TEXT } = column;
    const sql = columnSql(column);
    if (column.type === undefined) return `cast(${sql} as text)`;
    if (familyOf(type) !== 'moment') return sql;
    // A text that SQLite itself would print needs no call to JavaScript.
    const printed = `${type === 'DATE' ? 'date' : 'datetime'}(${sql}, '+0 days')`;
    return `case when typeof(${sql}) = 'text' and ${printed} is ${sql} collate binary and ${printed} >= '0001' then ${printed} else ${fitSql(type, sql)} end`;
  },
  value({ type = TEXT }, text) {
    if (isNumeric(type) && NUMBER.test(text)) return text.replace(/\.0+$/, '');
    const value = familyOf(type) === 'moment' ? withinYears(text) : text;
    return `'${value.replaceAll("'", "''").replaceAll('\0', "' || char(0) || '")}'`;
  },
  empty(column) {
    const { type = TEXT } = column;
    const sql = columnSql(column);
    if (type === 'BIGINT') return `(typeof(${sql}) <> 'integer' and ${fitSql(type, sql)} is null)`;
    return `(${isNumeric(type) ? fitSql(type, sql) : DIALECT.comparable(column)} is null)`;
  },
  // Other values have too many spellings.
  among: (columns, rows) =>
    amongEach(DIALECT, columns, rows, ({ type = TEXT }) => [TEXT, 'BIGINT', 'DATE'].includes(type)),
};

export function connect(context: DatabaseContext): Promise<Database> {
  const { connection, address } = context;
  const clock = machineClock();
  const file = new SqliteFile(context);
  const [{ version } = {}] = file.rows<{ version: string }>('select sqlite_version() as version');
  return Promise.resolve({
    identity: address,
    product: `SQLite ${version}`,
    clock: () => Promise.resolve(clock),
    async open(relation) {
      if ('query' in relation)
        return rowsOf(context, file, queryAsTable(connection.name, relation.query, QUOTED, COMMENT));
      const written =
        relation.table.length > 1 && relation.table[0]?.toLowerCase() === 'main'
          ? relation.table.slice(1)
          : relation.table;
      const known = listed(file).map(({ name }) => [name]);
      return Promise.resolve(
        rowsOf(context, file, findTable(connection.name, written, known, []).map(identifier).join('.')),
      );
    },
    tables: async () => Promise.resolve(listed(file).flatMap((table) => described(file, table))),
    close: () => Promise.resolve(file.close()),
  });
}

function columnSql({ name }: RemoteColumn): string {
  return `source.${identifier(name)}`;
}

function rowsOf(context: DatabaseContext, file: SqliteFile, relation: string): RemoteRows {
  const from = `${relation} as source`;
  const columns = file.columns(`select * from ${from}`).map(({ name, type }) => sqliteColumn(name, typeOf(type)));
  const own = byName(columns);
  return remoteRows(context, {
    from,
    columns,
    dialect: DIALECT,
    select(wanted, rest, asCompared) {
      const fetched = wanted.map((column) => (asCompared ? sqliteColumn(column.name, column) : own(column)));
      const values = wanted.map((column) => (asCompared ? DIALECT.comparable(column) : columnSql(column)));
      return spoolRows(context, fetched, file.select(values, rest));
    },
  });
}

function listed(file: SqliteFile): { name: string; type: string }[] {
  return file.rows(
    `select name, type from pragma_table_list where schema = 'main' and type <> 'shadow' and name not glob 'sqlite_*' order by name`,
  );
}

/** Nothing for a view whose table is gone, or a virtual table whose module is not here. */
function described(file: SqliteFile, { name, type }: { name: string; type: string }): RemoteTable[] {
  try {
    const columns = file.rows<{ name: string; type: string; notnull: number; pk: number }>(
      'select * from pragma_table_xinfo(?) where hidden <> 1',
      name,
    );
    const leading = file.rows<{ name: string }>(
      'select part.name from pragma_index_list(?) as list, pragma_index_info(list.name) as part where seqno = 0',
      name,
    );
    const key = columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
    const remote = columns.map((column) => ({
      name: column.name,
      type: typeOf(column.type).type,
      isRequired: column.notnull === 1,
      isIndexed: column.pk === 1 || leading.some((part) => part.name === column.name),
    }));
    return [{ name: [name], isView: type === 'view', columns: remote, primaryKey: key.map((column) => column.name) }];
  } catch (error) {
    if (error instanceof Failure && /no such/.test(error.message)) return [];
    throw error;
  }
}
