import { profileSource } from '../operations/profile';
import type { ColumnProfile, GroupProfile, ValueCount } from '../protocol';
import { counted, listed, number } from '../words';
import { cell, printJson, printLines, readSpec, Status, tabulate, type Terminal } from './terminal';

const HEADERS = ['column', 'type', 'empty', 'distinct', 'lowest', 'highest', 'spread', 'commonest'];
const BARS = '▁▂▃▄▅▆▇█';

export async function profile(
  terminal: Terminal,
  label: string,
  load: string,
  { by, json }: { by?: string; json?: boolean },
): Promise<Status> {
  const result = await profileSource(readSpec(terminal, label), { load, by });
  const groups = result.groups.flatMap((group) => [
    '',
    `${by ? `${by} = ${group.group ?? '(empty)'}: ` : ''}${counted(group.rows, 'row')}`,
    ...describeGroup(group),
  ]);
  const origin = result.files.length > 0 ? `, from ${listed(result.files, 3)}` : '';
  if (json) printJson(terminal, result);
  else printLines(terminal.stdout, [`Profile of ${result.load}${origin}`, ...groups]);
  return Status.done;
}

function describeGroup({ columns, rules }: GroupProfile): string[] {
  const table = tabulate([HEADERS, ...columns.map(rowOf)], (column) => column === 2 || column === 3);
  const misfits = columns
    .filter(({ misfits }) => misfits > 0)
    .map(
      ({ name, misfits, commonestMisfits }) =>
        `${name}: ${counted(misfits, 'value does', 'values do')} not convert: ${examples(commonestMisfits)}`,
    );
  const firings = tabulate(rules.map(({ action, rule, rows }) => [action, rule, counted(rows, 'row')]));
  return [...table, ...misfits, ...firings].map((line) => `  ${line}`);
}

function rowOf({ name, type, empty, distinct, lowest, highest, histogram, commonest }: ColumnProfile): string[] {
  const tallest = Math.max(1, ...(histogram ?? []));
  const spread = (histogram ?? [])
    .map((rows) => (rows === 0 ? ' ' : BARS[Math.ceil((rows / tallest) * BARS.length) - 1]))
    .join('');
  const repeated = commonest.filter(({ rows }) => rows > 1).slice(0, 3);
  return [name, type ?? '', number(empty), number(distinct), cell(lowest), cell(highest), spread, examples(repeated)];
}

function examples(values: ValueCount[]): string {
  return values.map(({ value, rows }) => `${cell(value)} (${number(rows)})`).join(', ');
}
