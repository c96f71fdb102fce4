import { rawName } from '../../sources/rows';
import type { LoadRun } from '../load-run';
import type { Staged } from '../stage/staged';

/** An expression may need a number, so a "" alone makes no text of a column that one reads. The "" is lost, and that is said. */
export async function noticeEmptyTexts(
  { session, schema, notify }: LoadRun,
  { input: { raw } }: Staged,
): Promise<void> {
  const unsettled = schema.sourceColumns.filter(
    (column) => !column.type && raw.columns.has(column.name) && schema.roleOf(column) === 'read',
  );
  if (raw.isPadded || unsettled.length === 0) return;
  const tests = unsettled.map(({ name }) => `bool_or(${rawName(name)} is not null)`);
  const [found] = await session.rows<{ hasText: boolean[] }>(
    `select [${tests.join(', ')}] as "hasText" from (${raw.sql}) where _aside is null`,
  );
  for (const { name } of unsettled.filter((_, index) => found?.hasText[index]))
    notify(
      `Column \`${name}\` has no type yet, so its empty strings are read as NULL. Declare \`column ${name} text\` to keep them.`,
    );
}
