// Redshift descends from PostgreSQL 8.0, so these queries use nothing newer.
import type { FieldDef } from 'pg';
import { TEXT } from '../../../sql/types';
import type { RemoteTable } from '../database';
import { groupedByTable } from '../remote-rows';
import type { PostgresClient } from './client';
import { arrayMapping, type Mapping, scalarMapping } from './types';

export type PostgresColumn = Mapping & { name: string };

const RELATIONS = `pg_catalog.pg_class as c join pg_catalog.pg_namespace as n on n.oid = c.relnamespace`;
const HAS_ROWS = `c.relkind in ('r', 'p', 'f', 'v', 'm')`;

type Texts<Name extends string> = Record<Name, string>;

export async function tableNames(client: PostgresClient): Promise<string[][]> {
  const rows = await client.rows<Texts<'nspname' | 'relname'>>(
    `select n.nspname, c.relname from ${RELATIONS} where ${HAS_ROWS}`,
  );
  return rows.map(({ nspname, relname }) => [nspname, relname]);
}

export async function searchPath(client: PostgresClient): Promise<string[]> {
  const rows = await client.rows<{ name: string | null }>(
    'select (current_schemas(false))[place] as name from generate_series(1, 100) as places(place) order by place',
  );
  return rows.flatMap(({ name }) => name ?? []);
}

/** Looks through domains and into arrays. */
async function mapper(client: PostgresClient): Promise<(oid: number, modifier: number, dimensions: number) => Mapping> {
  const rows = await client.rows<Texts<'oid' | 'typbasetype' | 'typtypmod' | 'typelem'>>(
    `select t.oid, t.typbasetype, t.typtypmod, t.typelem from pg_catalog.pg_type as t
     left join pg_catalog.pg_type as element on element.oid = t.typelem
     where t.typtype = 'd' or (t.typlen = -1 and t.typname ~ '^_' and t.typdelim = ',' and element.typtype <> 'c')`,
  );
  const derived = new Map(rows.map((row) => [Number(row.oid), row]));
  const mappingOf = (oid: number, modifier: number, dimensions: number): Mapping => {
    const type = derived.get(oid);
    if (!type) return scalarMapping(oid, modifier);
    if (type.typbasetype !== '0') return mappingOf(Number(type.typbasetype), Number(type.typtypmod), dimensions);
    return dimensions > 1 ? { type: TEXT } : arrayMapping(mappingOf(Number(type.typelem), modifier, 2));
  };
  return mappingOf;
}

export async function columnsOf(client: PostgresClient, fields: FieldDef[]): Promise<PostgresColumn[]> {
  const mappingOf = await mapper(client);
  const tables = new Set([0, ...fields.map(({ tableID }) => tableID)]);
  const nested = await client.rows<Texts<'attrelid' | 'attnum'>>(
    `select attrelid, attnum from pg_catalog.pg_attribute where attndims > 1 and attrelid in (${[...tables].join()})`,
  );
  return fields.map(({ name, dataTypeID, dataTypeModifier, tableID, columnID }) => {
    const isNested = nested.some(({ attrelid, attnum }) => Number(attrelid) === tableID && Number(attnum) === columnID);
    return { name, ...mappingOf(dataTypeID, dataTypeModifier, isNested ? 2 : 1) };
  });
}

export async function tablesOf(client: PostgresClient): Promise<RemoteTable[]> {
  const mappingOf = await mapper(client);
  const columns = await client.rows<
    Texts<'schema' | 'table' | 'oid' | 'relkind' | `att${'name' | 'num' | 'typid' | 'typmod' | 'ndims' | 'notnull'}`>
  >(
    `select n.nspname as "schema", c.relname as "table", c.oid, c.relkind, a.attname, a.attnum, a.atttypid, a.atttypmod, a.attndims, a.attnotnull
     from ${RELATIONS} join pg_catalog.pg_attribute as a on a.attrelid = c.oid
     where ${HAS_ROWS} and n.nspname !~ '^(pg_|information_schema$)' and a.attnum > 0 and not a.attisdropped
       and has_table_privilege(c.oid, 'select')
       and c.oid not in (select inhrelid from pg_catalog.pg_inherits join pg_catalog.pg_class as parent on parent.oid = inhparent where parent.relkind = 'p')
     order by 1, 2, a.attnum`,
  );
  const indexes = await client.rows<Texts<'indrelid' | 'indkey' | 'indclass' | 'indisprimary'>>(
    'select indrelid, indkey, indclass, indisprimary from pg_catalog.pg_index',
  );
  return groupedByTable(columns).map((rows) => {
    const [{ schema, table, oid, relkind }] = rows;
    const own = indexes.filter(({ indrelid }) => indrelid === oid);
    const primary = own.find(({ indisprimary }) => indisprimary === 't');
    // Columns that an index merely includes have no operator class.
    const key = primary?.indkey.split(' ').slice(0, primary.indclass.split(' ').length) ?? [];
    return {
      name: [schema, table],
      isView: relkind === 'v' || relkind === 'm',
      columns: rows.map((row) => ({
        name: row.attname,
        type: mappingOf(Number(row.atttypid), Number(row.atttypmod), Number(row.attndims)).type,
        isRequired: row.attnotnull === 't',
        isIndexed: own.some(({ indkey }) => indkey.split(' ')[0] === row.attnum),
      })),
      primaryKey: key.flatMap((number) => rows.find(({ attnum }) => attnum === number)?.attname ?? []),
    };
  });
}
