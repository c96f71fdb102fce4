import { identifier } from '../../../sql/quote';
import { familyOf } from '../../../sql/types';
import type { Database, DatabaseContext, RemoteColumn, RemoteRows } from '../database';
import { amongEach, bytesOf, type Dialect, findTable, queryAsTable } from '../dialect';
import { byName, remoteRows } from '../remote-rows';
import { LOCK_WAIT_SECONDS } from '../server-url';
import { columnsOf, type PostgresColumn, searchPath, tableNames, tablesOf } from './catalog';
import { PostgresClient } from './client';
import { columnSql, copyRows, cursorRows } from './transfer';

const QUOTED = /(?<![\w$])[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(?<![\w$])(?<tag>\$(?:[^\W\d]\w*)?\$).*?\k<tag>/;
const REDSHIFT_QUOTED = /'(?:[^'\\]|\\.)*'|"[^"]*"/;
const COMMENT = /--[^\n]*|\/\*.*?\*\//;

/** What decides how values are spelled. They last for the transaction, which suits a pooler too. */
const SETTINGS = {
  postgres: {
    extra_float_digits: 3,
    intervalstyle: 'postgres',
    bytea_output: 'hex',
    standard_conforming_strings: 'on',
    client_encoding: 'UTF8',
    lock_timeout: `${LOCK_WAIT_SECONDS}s`,
    // The snapshot stays open while DuckDB works.
    idle_in_transaction_session_timeout: 0,
  },
  redshift: { extra_float_digits: 2 },
};

export async function connect(context: DatabaseContext): Promise<Database> {
  const client = await PostgresClient.open(context.connection, context.address);
  try {
    return await snapshot(context, client);
  } catch (error) {
    await client.close();
    throw error;
  }
}

async function snapshot(context: DatabaseContext, client: PostgresClient): Promise<Database> {
  const { connection } = context;
  const isRedshift = connection.kind === 'redshift';
  const set = (settings: object): string =>
    Object.entries(settings)
      .map(([name, value]) => `set local ${name} to '${value}';`)
      .join(' ');
  const ask = async (sql: string): Promise<string> => Object.values((await client.rows(sql))[0] ?? {})[0] ?? '';
  const now = 'select current_timestamp::timestamp';

  await client.rows('begin isolation level repeatable read read only');
  await client.rows(set({ datestyle: 'ISO', ...SETTINGS[isRedshift ? 'redshift' : 'postgres'] }));
  const local = await ask(now);
  await client.rows(set({ timezone: 'UTC' }));
  const utc = await ask(now);
  const version = await ask('select version()');
  const isUnchecked = !isRedshift && (await ask('show server_encoding')) === 'SQL_ASCII';
  // The server would end the whole statement at the first byte that is no UTF-8.
  if (isUnchecked) await client.rows(set({ client_encoding: 'SQL_ASCII' }));

  const rowsOf = async (relation: string): Promise<RemoteRows> => {
    const from = `${relation} as source`;
    const columns = await columnsOf(client, (await client.result(`select * from ${from} limit 0`, [])).fields);
    const own = byName(columns);
    const transfer = isRedshift ? cursorRows : copyRows;
    return remoteRows(context, {
      from,
      columns,
      dialect: dialectOf(own, isRedshift),
      select: (wanted, rest) => transfer(context, client, { columns: wanted.map(own), rest, isUnchecked }),
    });
  };
  return {
    identity: client.identity,
    product: /Redshift [\d.]+/.exec(version)?.[0] ?? version.split(' ', 2).join(' '),
    clock: () => Promise.resolve({ utc, local }),
    async open(relation) {
      if ('query' in relation)
        return rowsOf(queryAsTable(connection.name, relation.query, isRedshift ? REDSHIFT_QUOTED : QUOTED, COMMENT));
      const usual = relation.table.length > 1 ? [] : await searchPath(client);
      const name = findTable(connection.name, relation.table, await tableNames(client), usual);
      return rowsOf(name.map(identifier).join('.'));
    },
    tables: () => tablesOf(client),
    close: () => client.close(),
  };
}

function dialectOf(own: (column: RemoteColumn) => PostgresColumn, isRedshift: boolean): Dialect {
  // Redshift takes a backslash in any string for an escape.
  const quoted = (text: string): string => `'${text.replace(isRedshift ? /['\\]/g : /'/g, '$&$&')}'`;
  const dialect: Dialect = {
    name: identifier,
    comparable: (column) => columnSql(own(column)),
    value(column, text) {
      const { type } = own(column);
      if (type === 'BLOB') return quoted(`\\x${bytesOf(text).toString('hex')}`);
      return quoted(familyOf(type) === 'moment' ? text.replace(/ \(BC\)(.*)/, '$1 BC') : text);
    },
    empty(column) {
      const sql = dialect.comparable(column);
      const isMisfit = isRedshift ? undefined : own(column).isMisfit?.(sql);
      return `(${sql} is null${isMisfit ? ` or ${isMisfit}` : ''})`;
    },
    among: (columns, rows) =>
      // Lists and JSON are spelled otherwise here, or cannot be compared.
      amongEach(dialect, columns, rows, (column) => !/\[\]$|^JSON$/.test(own(column).type)),
  };
  return dialect;
}
