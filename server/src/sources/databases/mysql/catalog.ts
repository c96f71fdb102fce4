import type { RemoteTable } from '../database';
import { groupedByTable } from '../remote-rows';
import type { MysqlClient } from './client';
import { mysqlColumn } from './types';

type Texts<Name extends string> = Record<Name | 'schema' | 'table', string>;

const NAMES = 'table_schema as `schema`, table_name as `table`';
const IS_USERS = `table_schema not in ('mysql', 'information_schema', 'performance_schema', 'sys')`;

export async function tableNames(client: MysqlClient): Promise<string[][]> {
  const rows = await client.rows<Texts<never>>(`select ${NAMES} from information_schema.tables`);
  return rows.map(({ schema, table }) => [schema, table]);
}

/** Of the URL's database, or of all where it names none. */
export async function tablesOf(client: MysqlClient): Promise<RemoteTable[]> {
  const here = client.url.database ? 'table_schema = database()' : IS_USERS;
  const columns = await client.rows<Texts<'name' | 'type' | 'full' | 'digits' | 'scale' | 'nullable'>>(
    `select ${NAMES}, column_name as name, data_type as type, column_type as \`full\`, numeric_precision as digits,
       numeric_scale as scale, is_nullable as nullable
     from information_schema.columns where ${here} order by 1, 2, ordinal_position`,
  );
  const indexed = await client.rows<Texts<'name' | 'owner' | 'place'>>(
    `select ${NAMES}, column_name as name, index_name as owner, seq_in_index as place
     from information_schema.statistics where ${here} order by seq_in_index`,
  );
  const views = await client.rows<Texts<never>>(`select ${NAMES} from information_schema.views where ${here}`);
  return groupedByTable(columns).map((rows) => {
    const [{ schema, table }] = rows;
    const isOwn = (row: Texts<never>): boolean => row.schema === schema && row.table === table;
    const own = indexed.filter(isOwn);
    return {
      name: [schema, table],
      isView: views.some(isOwn),
      columns: rows.map(({ name, type: dataType, full, digits, scale, nullable }) => {
        const isUnsigned = full.includes(' unsigned');
        return {
          name,
          type: mysqlColumn({ name, dataType, isUnsigned, precision: Number(digits), scale: Number(scale) }).type,
          isRequired: nullable === 'NO',
          isIndexed: own.some((part) => part.name === name && part.place === '1'),
        };
      }),
      primaryKey: own.filter(({ owner }) => owner === 'PRIMARY').map(({ name }) => name),
    };
  });
}
