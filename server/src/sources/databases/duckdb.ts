import fs from 'node:fs';
import { Failure } from '../../failure';
import { identifier, literal } from '../../sql/quote';
import { TEXT } from '../../sql/types';
import { attachWhenFree } from '../../warehouse/attach';
import { EngineError, type Session } from '../../warehouse/session';
import { refuseWriting } from '../read-only';
import { typedField } from '../typed-field';
import type { Database, DatabaseContext, RemoteColumn, RemoteRows, RemoteTable } from './database';
import { type Dialect, extremeSql, findTable, repeatsSql, selectionSql } from './dialect';
import { machineClock } from './machine-clock';

const DIALECT: Dialect = {
  name: identifier,
  comparable: ({ name }) => identifier(name),
  value: ({ type = TEXT }, text) => `${literal(text)}::${type}`,
};

let attached = 0;

/** The file is attached to the run's own DuckDB. That keeps writers out, so every read sees the same rows. */
export async function connect({ connection, address, session: own }: DatabaseContext): Promise<Database> {
  const subject = `The database ${address} of the connection \`${connection.name}\``;
  if (!fs.existsSync(address)) throw new Failure(`${subject} does not exist.`);
  const catalog = `_source${++attached}`;
  const copies = new Set<string>();
  // Here no temporary table of the run can hide one of the source's.
  const session = await own.sibling();
  const close = async (): Promise<void> => {
    const detaching = [catalog, ...copies].map((name) => `detach database if exists ${name}`);
    await session.run(['use memory', ...detaching].join(';')).catch(() => undefined);
    await session.close();
  };
  const attachment = { file: address, as: catalog, subject, isReadOnly: true };
  await attachWhenFree(session, attachment).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const worded = (error: unknown): never => {
    if (!(error instanceof EngineError)) throw error;
    throw new Failure(`The connection \`${connection.name}\` cannot give the rows: ${error.message}`);
  };
  const copy = async (query: string): Promise<string> => {
    await refuseWriting(session, query, 'A query');
    const name = `_query${++attached}`;
    copies.add(name);
    await session.run(`attach ':memory:' as ${name}; create table ${name}.result as from query(${literal(query)})`);
    return `${name}.result`;
  };
  return {
    identity: address,
    product: 'DuckDB',
    clock: () => Promise.resolve(machineClock()),
    open: async (relation) => {
      if ('query' in relation) return rowsOf(session, await copy(relation.query).catch(worded)).catch(worded);
      const known = (await tablesOf(session, catalog)).map(({ name }) => name);
      const name = findTable(connection.name, relation.table, known, ['main']);
      return rowsOf(session, [catalog, ...name].map(identifier).join('.')).catch(worded);
    },
    tables: () => tablesOf(session, catalog),
    close,
  };
}

async function rowsOf(session: Session, from: string): Promise<RemoteRows> {
  const described = await session.describeHere(`from ${from}`);
  const fieldOf = ({ name }: RemoteColumn): ReturnType<typeof typedField> =>
    typedField(name, described.find((column) => column.name === name)?.type, identifier(name));
  return {
    columns: described.map(({ name }) => ({ name, type: fieldOf({ name }).keeps })),
    fetch: async ({ columns, ...selection }) => {
      const values = columns.map((column, index) => `${fieldOf(column).sql} as field${index}`);
      const rows = `(select ${values.join(', ')} ${selectionSql(DIALECT, from, selection)})`;
      return {
        from: rows,
        fields: columns.map((column, index) => ({ ...fieldOf(column), sql: `field${index}` })),
        rows: await session.count(rows),
        release: () => Promise.resolve(),
      };
    },
    extreme: async (end, column, where) => {
      const sql = `select ${identifier(column.name)}::varchar as _value ${extremeSql(DIALECT, from, end, column, where)}`;
      return (await session.rows<{ _value: string }>(sql))[0]?._value;
    },
    repeats: async (columns) => (await session.count(`(${repeatsSql(DIALECT, from, columns)})`)) > 0,
  };
}

async function tablesOf(session: Session, catalog: string): Promise<RemoteTable[]> {
  const here = `database_name = ${literal(catalog)}`;
  return session.rows(
    `with keys as (select table_oid, constraint_column_names as names from duckdb_constraints() where ${here} and constraint_type = 'PRIMARY KEY')
     select [schema_name, table_name] as name, table_oid not in (select table_oid from duckdb_tables() where ${here}) as "isView",
       list({name: column_name, type: data_type, "isRequired": not is_nullable, "isIndexed": false} order by column_index) as "columns",
       coalesce(any_value(keys.names), []) as "primaryKey"
     from duckdb_columns() left join keys using (table_oid) where ${here} and not internal and schema_name <> '_loadspec'
     group by schema_name, table_name, table_oid order by name`,
  );
}
