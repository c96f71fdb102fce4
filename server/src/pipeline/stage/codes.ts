import { identifier } from '../../sql/quote';
import { TEXT } from '../../sql/types';
import type { LoadRun } from '../load-run';
import { LARGE_ROWS } from '../table';
import type { Staged } from './staged';

const SAMPLE_ROWS = 20_000;
const LONGEST_BYTES = 12;
const DISTINCT_SHARE = 0.95;

/**
 * For a large table that is about to be made: the text columns whose values are short and nearly all different, as ids
 * are. They are best stored uncompressed. DuckDB would save a few bytes a row with a dictionary of nearly all the values,
 * and unpack the whole of that to find any one row.
 */
export async function codeColumns({ session, schema, table }: LoadRun, staged: Staged): Promise<string[]> {
  const texts = schema.columns.filter(({ name, type }) => type === TEXT && staged.has(name)).map(({ name }) => name);
  if (table.exists || staged.read < LARGE_ROWS || texts.length === 0) return [];
  const tests = texts
    .map(identifier)
    .map(
      (name) => `max(strlen(${name})) <= ${LONGEST_BYTES} and count(distinct ${name}) > ${DISTINCT_SHARE} * count(*)`,
    );
  const [found] = await session.rows<{ areCodes: boolean[] }>(
    `select [${tests.join(', ')}] as "areCodes" from (from temp.staged limit ${SAMPLE_ROWS})`,
  );
  return texts.filter((_, index) => found?.areCodes[index]);
}
