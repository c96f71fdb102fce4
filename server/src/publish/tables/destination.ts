import { Failure } from '../../failure';
import type { PostgresClient } from '../../sources/databases/postgres/client';
import { identifier } from '../../sql/quote';
import type { Column } from '../edition';
import type { TargetDialect, TargetTable } from './dialect';

const PROGRESS = '_loadspec_published';

/** How far a table has been brought. It is committed with the rows, so it is true whatever became of the warehouse. */
export interface PublishedState {
  /** The table's oid, which one that someone else made under its name does not have. */
  id: string;
  warehouse: string;
  load: string;
  /** Empty where the load has no table. */
  version: string;
  rows: number;
  columns: string[];
  key: string[];
}

export type FoundTable = TargetTable & { columns: Column[] };

/** A table's place in the target, and the record of it there. Catalogs are asked in ways that Redshift knows too. */
export class Destination {
  readonly sql: string;
  private readonly progress: string;

  private constructor(
    readonly client: PostgresClient,
    readonly dialect: TargetDialect,
    private readonly schema: string,
    private readonly name: string,
  ) {
    this.sql = `${identifier(schema)}.${identifier(name)}`;
    this.progress = `${identifier(schema)}.${PROGRESS}`;
  }

  /** Opens the transaction. */
  static async open(client: PostgresClient, dialect: TargetDialect, written: string[]): Promise<Destination> {
    refuseLongNames(dialect, written);
    const spell = async (name: string, query: string, values: string[]): Promise<string> => {
      const found = await client.rows<{ name: string }>(query, [name, ...values]);
      return dialect.foldsNames ? foldCase(name) : spellingOf(name, found);
    };
    const [name = '', named] = written.toReversed();
    const schema =
      named === undefined
        ? (await client.rows('select current_schema() as name'))[0]?.name
        : await spell(named, 'select nspname as name from pg_namespace where lower(nspname) = lower($1)', []);
    if (!schema) throw new Failure('The connection has no current schema. Write one before the name of the table.');
    const table = await spell(name, `select relname as name ${RELATIONS} lower(relname) = lower($1)`, [schema]);
    const destination = new Destination(client, dialect, schema, table);
    await dialect.begin(destination.sql, destination.progress, () => destination.prepare());
    return destination;
  }

  async find(): Promise<FoundTable | undefined> {
    const found = await this.relation(this.name);
    if (!found) return undefined;
    if (found.kind !== 'r' && found.kind !== 'p')
      throw new Failure('That name belongs to a view, or to something else that is no table. Publish under another.');
    const columns = await this.client.rows<Column>(
      `select attname as name, format_type(atttypid, atttypmod) as "type" from pg_attribute
       where attrelid = $1 and attnum > 0 and not attisdropped order by attnum`,
      [found.id],
    );
    return { sql: this.sql, id: found.id, columns };
  }

  async create(columns: Column[]): Promise<FoundTable> {
    await this.client.rows(`create table ${this.sql} (${definitionsOf(columns)})`);
    return this.find() as Promise<FoundTable>;
  }

  async readProgress(): Promise<PublishedState | undefined> {
    const [row] = await this.client.rows<Record<keyof PublishedState | 'shape', string>>(
      `select table_id::bigint as id, warehouse, load_name as "load", version, row_count as "rows", shape
       from ${this.progress} where table_name = $1`,
      [this.name],
    );
    return (
      row && { ...row, rows: Number(row.rows), ...(JSON.parse(row.shape) as Pick<PublishedState, 'columns' | 'key'>) }
    );
  }

  /** Ends the transaction. */
  async commit({ id, warehouse, load, version, rows, columns, key }: PublishedState): Promise<void> {
    const { client, progress, name } = this;
    await client.rows(`delete from ${progress} where table_name = $1`, [name]);
    await client.rows(`insert into ${progress} values ($1, $2, $3, $4, $5, $6, $7, $8)`, [
      ...[name, id, warehouse, load, version, rows],
      ...[JSON.stringify({ columns, key }), new Date().toISOString()],
    ]);
    await client.rows('commit');
  }

  /** Even `create … if not exists` needs the right to create, so it is asked for only where something is missing. */
  private async prepare(): Promise<void> {
    const { client, schema } = this;
    if (await this.relation(PROGRESS)) return;
    if ((await client.rows('select 1 from pg_namespace where nspname = $1', [schema])).length === 0)
      await client.rows(`create schema if not exists ${identifier(schema)}`);
    await client.rows(
      `create table if not exists ${this.progress} (table_name varchar(127) not null primary key, table_id ${this.dialect.idType},
         warehouse varchar(4096), load_name varchar(1024), version varchar(64), row_count bigint, shape varchar(65535), published_at timestamptz)`,
    );
  }

  private async relation(name: string): Promise<{ id: string; kind: string } | undefined> {
    const query = `select c.oid as id, relkind as kind ${RELATIONS} relname = $1`;
    return (await this.client.rows<{ id: string; kind: string }>(query, [name, this.schema]))[0];
  }
}

const RELATIONS = 'from pg_class as c join pg_namespace as n on n.oid = relnamespace where nspname = $2 and';

export function definitionsOf(columns: Column[]): string {
  return columns.map(({ name, type }) => `${identifier(name)} ${type}`).join(', ');
}

/** The server would cut such a name short, and say nothing. */
export function refuseLongNames({ longestName }: TargetDialect, names: string[]): void {
  const long = names.find((name) => Buffer.byteLength(name) > longestName);
  if (long !== undefined)
    throw new Failure(
      `The name \`${long}\` is longer than the ${longestName} bytes that the server keeps. Shorten it; a column is renamed by \`column short from "${long}"\`.`,
    );
}

/** That of what exists. A new name is in lower case, as SQL would have it, unless it needs quotes anyway. */
function spellingOf(written: string, found: { name: string }[]): string {
  const fresh = /^\w+$/.test(written) ? foldCase(written) : written;
  const names = found.map(({ name }) => name);
  return [written, fresh].find((name) => names.includes(name)) ?? names.sort()[0] ?? fresh;
}

function foldCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}
