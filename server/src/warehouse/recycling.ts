import type { Session } from './session';

const BLOCK_BYTES = 1 << 18;
const SPARE_BYTES = 4 << 20;
/** A thread holds a block of each column that it reads, and one of each that it writes. */
const BYTES_OF_COLUMN = 2 * BLOCK_BYTES;

/**
 * Runs a statement that picks a few rows from all over a large table. DuckDB keeps every block that it reads until its
 * memory is full, and fresh memory costs more than the reading does. Under a tight limit it uses the same few buffers
 * again. The statement may then run out of memory, where the stored rows are far longer than the new.
 */
export async function runRecycling(session: Session, sql: string, columns: number): Promise<number> {
  // The rows that are looked for are in memory already, and the result is about as large.
  const [memory] = await session.rows<{ needed: number; allowed: number }>(
    `select (2 * sum(memory_usage_bytes) filter (tag <> 'BASE_TABLE') + ${SPARE_BYTES}
       + current_setting('threads') * ${columns * BYTES_OF_COLUMN})::bigint as needed,
       parse_formatted_bytes(current_setting('memory_limit')) as allowed from duckdb_memory()`,
  );
  return memory && memory.needed < memory.allowed ? session.runInMemoryOf(memory.needed, sql) : session.run(sql);
}
