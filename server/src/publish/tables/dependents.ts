// PostgreSQL changes no column that a view reads, and drops a column's indexes with it. So they are made again afterwards.
import { Failure, messageOf } from '../../failure';
import type { PostgresClient } from '../../sources/databases/postgres/client';
import type { Column } from '../edition';
import type { TargetTable } from './dialect';

const ROLE = `case grantee when 0 then 'public' else grantee::regrole::text end`;

const USES_COLUMNS = `refclassid = 'pg_class'::regclass and refobjid = $1
  and refobjsubid in (select attnum from pg_attribute where attrelid = $1 and attname = any($2))`;

/** In the order of their making. One with more to it than is saved here stays, and the server then names it. */
const VIEWS = `
  with recursive readers(id, depth) as (
    select ev_class, 1 from pg_depend join pg_rewrite on classid = 'pg_rewrite'::regclass and pg_rewrite.oid = objid where ${USES_COLUMNS}
    union select ev_class, depth + 1 from readers join pg_depend on refclassid = 'pg_class'::regclass and refobjid = id
      join pg_rewrite on classid = 'pg_rewrite'::regclass and pg_rewrite.oid = objid where ev_class <> id and depth < 100)
  select name,
    format('create view %s %s as %s', name, 'with (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(id)) as creation,
    concat_ws('; ',
      (select string_agg(format('comment on %s is %L', coalesce('column ' || name || '.' || quote_ident(attname), 'view ' || name), description), '; ')
       from pg_description left join pg_attribute on attrelid = id and attnum = objsubid where classoid = 'pg_class'::regclass and objoid = id),
      format('alter view %s owner to %s', name, relowner::regrole),
      (select string_agg(format('grant %s on %s to %s %s', privilege_type, name, ${ROLE}, case when is_grantable then 'with grant option' end), '; ')
       from aclexplode(coalesce(relacl, acldefault('r', relowner))))) as fittings
  from (select id, id::regclass::text as name, max(depth) as depth from readers group by id) as views join pg_class on pg_class.oid = id
  where relkind = 'v' and not relhastriggers and (select count(*) from pg_rewrite where ev_class = id) = 1
    and not exists (select from pg_attribute where attrelid = id and (attacl is not null or atthasdef))
  order by depth`;

/** Those that are on wanted columns alone. */
const INDEXES = `
  select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as creation from pg_index
  where indexrelid in (select objid from pg_depend where classid = 'pg_class'::regclass and ${USES_COLUMNS})
    and not exists (select from pg_depend join pg_attribute on attrelid = refobjid and attnum = refobjsubid
      where classid = 'pg_class'::regclass and objid = indexrelid and refobjid = $1 and attname <> all($3))`;

/** A new view has its maker's default privileges, which the old one may not have had. */
const REVOCATIONS = `
  select distinct format('revoke all on %s from %s', oid::regclass, ${ROLE}) as statement
  from pg_class, aclexplode(relacl) where oid = $1::regclass and grantee <> relowner`;

interface Dependent {
  name: string;
  creation: string;
  fittings: string;
}

export async function setAsideDependents(
  client: PostgresClient,
  table: TargetTable,
  changing: Column[],
  wanted: Column[],
): Promise<() => Promise<void>> {
  const names = (columns: Column[]): string[] => columns.map(({ name }) => name);
  const views = await client.rows<Dependent>(VIEWS, [table.id, names(changing)]);
  const indexes = await client.rows<Dependent>(INDEXES, [table.id, names(changing), names(wanted)]);
  for (const { name } of views.toReversed()) await client.rows(`drop view ${name}`);
  for (const { name } of indexes) await client.rows(`drop index ${name}`);

  const remake = (kind: string, { name, creation }: Dependent): Promise<unknown> =>
    client.rows(creation).catch((error: unknown) => {
      throw new Failure(`The ${kind} ${name} does not fit the new columns: change it, or drop it. ${messageOf(error)}`);
    });
  return async () => {
    for (const index of indexes) await remake('index', index);
    for (const view of views) {
      await remake('view', view);
      for (const { statement } of await client.rows<{ statement: string }>(REVOCATIONS, [view.name]))
        await client.rows(statement);
      await client.rows(view.fittings);
    }
  };
}
