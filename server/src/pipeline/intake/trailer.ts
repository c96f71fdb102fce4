import { anyOf } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { TEXT } from '../../sql/types';
import { listed } from '../../words';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import type { Staged } from '../stage/staged';

const TOTAL = String.raw`(?i)^(grand |sub)?(totals?|sum|summe|gesamt)\b\W*$`;
const LABEL_COLUMNS = 3;

/** A line of totals can pass for a row. Only the spec can say that it is none, so this asks. */
export async function noticeTotals(run: LoadRun, staged: Staged): Promise<void> {
  const labels = run.schema.sourceColumns.slice(0, LABEL_COLUMNS).filter(({ type }) => type === TEXT);
  const hasLines = staged.input.parts?.some(({ part }) => part.format === 'csv' || part.format === 'xlsx');
  if (labels.length === 0 || !hasLines || staged.input.source.footer > 0 || staged.read === 0) return;
  const isTotal = anyOf(labels.map(({ name }) => `regexp_matches(${identifier(name)}, ${literal(TOTAL)})`));
  const found = await run.session.rows<{ file: number; line: number }>(
    `select _file as file, _line as line from temp.staged where _row >= ${staged.lastRows.reduce((least, row) => (row < least ? row : least))}
       and case when _row in (${staged.lastRows.join(', ')}) then _fate = ${Fate.valid} and ${isTotal} end order by _row`,
  );
  if (found.length === 0) return;
  const places = listed(
    found.map(({ file, line }) => `${run.deliveries.pathOf(file)}:${line}`),
    3,
  );
  run.notify(
    `The last line looks like a line of totals, and was loaded as a row: ${places}. \`footer 1\` after the path skips it.`,
  );
}
