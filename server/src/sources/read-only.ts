import { Failure } from '../failure';
import { literal } from '../sql/quote';
import { EngineError, type Session } from '../warehouse/session';

/** A `select` can call these, and they write, change the session, or run SQL that is only text until then. */
export const WRITING_FUNCTIONS: ReadonlySet<string> = new Set([
  'checkpoint',
  'create_external_resource',
  'deregister_external_resource',
  'destroy_external_resource',
  'disable_logging',
  'disable_profiling',
  'enable_logging',
  'enable_profiling',
  'force_checkpoint',
  'json_execute_serialized_sql',
  'json_serialize_plan',
  'nextval',
  'query',
  'register_external_resource',
  'register_external_resource_type',
  'setval',
  'truncate_duckdb_logs',
  'write_log',
]);

interface Parsed {
  statements?: unknown[];
  error_type?: string;
  error_message?: string;
}

/** Refuses a user's query that is more than one reading `select`, by DuckDB's own parse of it. `what` starts the message. */
export async function refuseWriting(session: Session, sql: string, what: string): Promise<void> {
  const [row] = await session.rows<{ tree: string }>(`select system.main.json_serialize_sql(${literal(sql)}) as tree`);
  const rule = `${what} is read-only, and takes one \`select\``;
  const parsed = JSON.parse(row?.tree ?? '{}', (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    if (key === 'function_name' && WRITING_FUNCTIONS.has(value.toLowerCase()))
      throw new Failure(`${rule}. It cannot call \`${value}\`.`);
    // `insert`, `copy` and their kin, inside a `with`.
    if (key === 'type' && value.endsWith('_QUERY_NODE')) throw new Failure(`${rule}.`);
    return value;
  }) as Parsed;
  if (parsed.error_type === 'parser') throw new EngineError(`Parser Error: ${parsed.error_message}`);
  if (parsed.statements?.length !== 1) throw new Failure(`${rule}.`);
}
