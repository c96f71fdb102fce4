import { familyOf, isNumeric, TEXT, TIMESTAMPTZ } from '../../../sql/types';
import type { Database, DatabaseContext, RemoteColumn, RemoteRows } from '../database';
import { amongEach, bytesOf, type Dialect, findTable, queryAsTable, withinYears } from '../dialect';
import { byName, remoteRows } from '../remote-rows';
import { LOCK_WAIT_SECONDS } from '../server-url';
import { spoolRows } from '../spool-rows';
import { tableNames, tablesOf } from './catalog';
import { MysqlClient } from './client';
import { declaredOf, mysqlColumn } from './types';

const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`/;
const QUOTED_WITHOUT_ESCAPES = /'[^']*'|"[^"]*"|`[^`]*`/;
const COMMENT = /(?:#|--(?!\S))[^\n]*|\/\*.*?\*\//;

/** These modes say what a user's query means. The others would change values, or which of them can be compared. */
const KEPT_MODES =
  /^(ANSI_QUOTES|PIPES_AS_CONCAT|NO_BACKSLASH_ESCAPES|IGNORE_SPACE|HIGH_NOT_PRECEDENCE|NO_UNSIGNED_SUBTRACTION)$/;
const DAY_SECONDS = 86_400;
/** Finds zero dates by an index. For that, a `timestamp` must be compared with a value that it can hold. */
const IS_ZERO: Record<string, string> = {
  DATE: `< '0001-01-01'`,
  TIMESTAMP: `< '0001-01-01'`,
  [TIMESTAMPTZ]: `= '0000-00-00 00:00:00'`,
};

export async function connect(context: DatabaseContext): Promise<Database> {
  const client = await MysqlClient.open(context.connection, context.address);
  try {
    return await snapshot(context, client);
  } catch (error) {
    client.close();
    throw error;
  }
}

async function snapshot(context: DatabaseContext, client: MysqlClient): Promise<Database> {
  const { connection } = context;
  const { place, database = '' } = client.url;
  await client.rows('set names utf8mb4');
  const [{ utc = '', local = '', version = '', mode = '' } = {}] = await client.rows<Record<string, string>>(
    'select utc_timestamp(6) as utc, now(6) as `local`, version() as version, @@sql_mode as `mode` limit 1',
  );
  const modes = mode.split(',').filter((name) => KEPT_MODES.test(name));
  await client.rows(
    `set sql_mode = '${modes.join()}', time_zone = '+00:00', sql_select_limit = 18446744073709551615, sql_auto_is_null = 0,
       lock_wait_timeout = ${LOCK_WAIT_SECONDS}, net_write_timeout = ${DAY_SECONDS}, wait_timeout = ${DAY_SECONDS}`,
  );
  await client.rows('set session transaction isolation level repeatable read, read only');
  await client.rows('start transaction with consistent snapshot');
  const printed = (moment: string): string => moment.replace(/\.?0*$/, '');
  return {
    identity: `mysql://${place}/${database}`,
    product: `${version.includes('MariaDB') ? 'MariaDB' : 'MySQL'} ${version.split('-')[0]}`,
    clock: () => Promise.resolve({ utc: printed(utc), local: printed(local) }),
    async open(relation) {
      const quoted = modes.includes('NO_BACKSLASH_ESCAPES') ? QUOTED_WITHOUT_ESCAPES : QUOTED;
      if ('query' in relation)
        return rowsOf(context, client, queryAsTable(connection.name, relation.query, quoted, COMMENT));
      const name = findTable(connection.name, relation.table, await tableNames(client), [database]);
      return rowsOf(context, client, name.map(backquoted).join('.'));
    },
    tables: () => tablesOf(client),
    close: () => Promise.resolve(client.close()),
  };
}

async function rowsOf(context: DatabaseContext, client: MysqlClient, relation: string): Promise<RemoteRows> {
  const from = `${relation} as source`;
  const { fields } = await client.result(`select * from ${from} limit 0`);
  const columns = fields.map((field) => mysqlColumn(declaredOf(field)));
  const own = byName(columns);
  // No index can find a day such as 2024-00-00, so it is asked for only where there is one.
  const hasFalseDays = new Map<string, boolean>();
  const isFalseDay = (sql: string): string =>
    `(${sql} >= '0001-01-01' and coalesce(dayofmonth(${sql}) not between 1 and dayofmonth(last_day(${sql})), true))`;
  const dialect: Dialect = {
    name: backquoted,
    comparable: columnSql,
    value: (column, text) => valueSql(own(column).type ?? TEXT, text),
    empty(column) {
      const sql = columnSql(column);
      const test = IS_ZERO[own(column).type ?? TEXT];
      const zero = test ? ` or ${sql} ${test}` : '';
      return `(${sql} is null${zero}${hasFalseDays.get(column.name) ? ` or ${isFalseDay(sql)}` : ''})`;
    },
    among: (key, rows) => amongEach(dialect, key, rows, ({ type }) => type !== 'FLOAT' && type !== 'JSON'),
  };
  return remoteRows(context, {
    from,
    columns,
    dialect,
    async examine(column) {
      if (!['DATE', 'TIMESTAMP'].includes(own(column).type ?? TEXT) || hasFalseDays.has(column.name)) return;
      const found = await client.rows(`select 1 from ${from} where ${isFalseDay(columnSql(column))} limit 1`);
      hasFalseDays.set(column.name, found.length > 0);
    },
    select(wanted, rest) {
      const fetched = wanted.map(own);
      const values = fetched.map((column) => `${columnSql(column)}${column.plus ? ` + ${column.plus}` : ''}`);
      return spoolRows(context, fetched, client.stream(`select ${values.join(', ') || '1'} ${rest}`));
    },
  });
}

function backquoted(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

function columnSql({ name }: RemoteColumn): string {
  return `source.${backquoted(name)}`;
}

function valueSql(type: string, text: string): string {
  if (type === 'BLOB') return `x'${bytesOf(text).toString('hex')}'`;
  // A number in quotes would be compared as a double.
  if ((isNumeric(type) || type === 'BOOLEAN') && /^(-?[\d.]+(e[-+]?\d+)?|true|false)$/.test(text)) return text;
  const value = familyOf(type) === 'moment' ? withinYears(text) : text;
  // Hexadecimal means the same under every `sql_mode`.
  return /^[\w :.-]*$/.test(value) ? `'${value}'` : `_utf8mb4 x'${Buffer.from(value).toString('hex')}'`;
}
