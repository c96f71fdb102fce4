import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { from as copyFrom } from 'pg-copy-streams';
import type { PostgresClient } from '../../sources/databases/postgres/client';
import { identifier, literal } from '../../sql/quote';
import type { KeyColumn } from '../edition';
import type { Job } from '../job';
import { setAsideDependents } from './dependents';
import type { TargetDialect, TargetTable } from './dialect';
import { postgresType } from './types';

const KEY_INDEX = '_loadspec_key_';
/** A publish that waits for a lock holds the warehouse, and may hold up the table's readers. */
const LOCK_WAIT = '5min';

export function postgres(client: PostgresClient, { warehouse: { session, scratch } }: Job): TargetDialect {
  const lock = (name: string): Promise<unknown> =>
    client.rows('select pg_advisory_xact_lock(hashtextextended($1, 0))', [`loadspec ${name}`]);
  // Each statement must see what the last holder of a lock committed.
  const begin = (): Promise<unknown> =>
    client.rows(
      `begin isolation level read committed; set local lock_timeout = '${LOCK_WAIT}'; set local client_encoding = 'UTF8';
       set local intervalstyle = postgres; set local extra_float_digits = 3; set local array_nulls = on`,
    );
  return {
    longestName: 63,
    foldsNames: false,
    // Unlike an oid, it follows its table through a dump and a restore.
    idType: 'regclass',
    changesInPlace: true,
    carry: postgresType,
    async begin(table, progress, prepare) {
      await begin();
      await lock(progress);
      await prepare();
      await client.rows('commit');
      await begin();
      await lock(table);
    },
    async copy(query, into) {
      const file = scratch.newPath('csv');
      await session.runInAnyOrder(`copy (${query}) to ${literal(file)} (format csv, header false, force_quote *)`);
      try {
        await pipeline(
          fs.createReadStream(file, { highWaterMark: 1 << 20 }),
          client.driver.query(copyFrom(`copy ${into} from stdin (format csv)`)),
        );
      } catch (error) {
        throw client.failure(error);
      }
      fs.rmSync(file);
    },
    same: (column, a, b) => `${keyTerm(column, a)} = ${keyTerm(column, b)}`,
    rekey: (table, key) => rekey(client, table, key),
    setAside: (table, changing, wanted) => setAsideDependents(client, table, changing, wanted),
  };
}

/** Arrays take NULL as equal to NULL, and unlike `is not distinct from` they can be hashed and indexed. */
function keyTerm({ type, optional }: KeyColumn, value: string): string {
  const comparable = type.startsWith('json') ? `(${value}::text)` : value;
  return optional ? `(array[${comparable}])` : comparable;
}

async function rekey(client: PostgresClient, table: TargetTable, key: KeyColumn[]): Promise<() => Promise<void>> {
  const terms = key.map((column) => keyTerm(column, identifier(column.name))).join(', ');
  const name = `${KEY_INDEX}${createHash('sha256').update(terms).digest('hex').slice(0, 8)}_`;
  type Index = { name: string; is_primary: 't' | 'f'; removal: string };
  const indexes = (): Promise<Index[]> =>
    client.rows<Index>(
      `select relname as name, indisprimary as is_primary, case when indisprimary
         then format('alter table %s drop constraint %I', indrelid::regclass, relname) ||
           (select string_agg(format(', alter %I drop not null', attname), '') from pg_attribute where attrelid = indrelid and attnum = any(indkey))
         else format('drop index %s', indexrelid::regclass) end as removal
       from pg_index join pg_class on pg_class.oid = indexrelid where indrelid = $1`,
      [table.id],
    );
  for (const index of await indexes())
    if (index.name.startsWith(KEY_INDEX) && !index.name.startsWith(name)) await client.rows(index.removal);

  return async () => {
    const present = await indexes();
    if (present.some((index) => index.name.startsWith(name))) return;
    const canBePrimary =
      key.every((column) => keyTerm(column, '') === '') && present.every((index) => index.is_primary === 'f');
    await client.rows(
      canBePrimary
        ? `alter table ${table.sql} add constraint ${name}${table.id} primary key (${terms})`
        : `create unique index ${name}${table.id} on ${table.sql} (${terms})`,
    );
  };
}
