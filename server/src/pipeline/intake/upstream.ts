import type { Upstream } from '../../analysis/plan';
import { Failure } from '../../failure';
import { refuseTooWide } from '../../limits';
import { refuseWriting } from '../../sources/read-only';
import type { BoundPart } from '../../sources/rows';
import { typedField, withMark } from '../../sources/typed-field';
import { literal } from '../../sql/quote';
import { EngineError, type Session } from '../../warehouse/session';
import { refuseLacking } from '../columns/admit';
import { DatabaseReader } from '../database/reader';
import type { LoadRun } from '../load-run';
import { OWN_COLUMNS } from '../table';
import { forRows, type Purpose, tableDelivery, tablePart } from './table-part';

export interface UpstreamOptions {
  purpose?: Purpose;
  /** A condition on a table's rows `u`. */
  among?: string;
}

/** The rows of a table or a query, as if they were a file. */
export async function upstreamPart(
  run: LoadRun,
  upstream: Upstream,
  { purpose = forRows(run), among }: UpstreamOptions = {},
): Promise<BoundPart> {
  if (upstream.kind === 'database') return (await DatabaseReader.open(run, upstream, purpose)).read();
  const { session, schema } = run;
  const other = upstream.kind === 'table' ? run.others.get(upstream.table) : undefined;
  // Once DuckDB knows how few they are, it no longer reads whole linked tables to join them.
  if (among) await session.run(`create or replace temp table among as from ${other?.sql} as u where ${among}`);
  const rows = upstream.kind === 'query' ? await resultOf(session, upstream.sql) : among ? 'temp.among' : other?.sql;
  const columns = await session.describeHere(`from ${rows}`);
  if (!other?.state) refuseTooWide(other?.name ?? 'the query', columns.length);
  const fields = columns.flatMap(({ name, type }, index) => {
    const isSettled = other?.columns.find((column) => column.name === name)?.type !== undefined || !other?.state;
    return name in OWN_COLUMNS
      ? []
      : [withMark(typedField(name, isSettled ? type : undefined, `field${index}`), run.plan.source.decimal)];
  });
  const place = columns.findIndex(({ name }) => name === '_row');
  const part = tablePart(tableDelivery(run, purpose.role, other?.name ?? 'the query'), {
    fields,
    from: `${rows} as upstream(${columns.map((_, index) => `field${index}`).join(', ')})`,
    line: place >= 0 && other?.state ? `field${place}` : undefined,
  });
  const names = schema.bind(fields.map(({ header }) => header));
  refuseLacking(schema.lacking(names, purpose.needed), names, part.file);
  return { part, names };
}

/** A temporary table hides one of the warehouse that has its name, so the query runs once, and with none about. */
async function resultOf(session: Session, query: string): Promise<string> {
  const leftovers = await session.rows<{ statement: string }>(
    `select 'drop view temp.' || view_name as statement from duckdb_views() where temporary and not internal
     union all select 'drop table temp.' || table_name from duckdb_tables() where temporary`,
  );
  if (leftovers.length > 0) await session.run(leftovers.map(({ statement }) => statement).join(';'));
  try {
    await refuseWriting(session, query, '`from query`');
    await session.run(`create temp table _result as from query(${literal(query)})`);
  } catch (error) {
    throw error instanceof EngineError ? new Failure(`The query cannot be run: ${error.message}`) : error;
  }
  return 'temp._result';
}
