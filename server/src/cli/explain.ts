import { explainSpec } from '../operations/explain';
import { printJson, printLines, readSpec, Status, type Terminal } from './terminal';

export async function explain(
  terminal: Terminal,
  label: string,
  names: string[],
  { json }: { json?: boolean },
): Promise<Status> {
  const loads = await explainSpec(readSpec(terminal, label), names);
  const words = loads.map(({ name, steps }) => [`${name}:`, ...steps.map((step) => `  - ${step}`)].join('\n'));
  const sql = loads.flatMap(({ name, sql }) =>
    sql.length > 0 ? [`-- The SQL for ${name}`, ...sql.map((statement) => `${statement.trim()};`)] : [],
  );
  if (json) printJson(terminal, { loads });
  else printLines(terminal.stdout, [[...words, ...sql].join('\n\n')]);
  return Status.done;
}
