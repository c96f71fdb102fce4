import { reconcileSpec } from '../operations/reconcile';
import type { Difference, Figures, ReconciledGroup, Reconciliation } from '../protocol';
import { counted, number } from '../words';
import { describeCounts, describePublished } from './summary';
import { cell, printJson, printLines, readSpec, Status, tabulate, type Terminal } from './terminal';

const LINES = [
  'source',
  'trapped',
  'rejected',
  'skipped',
  'superseded',
  'fixed',
  'corrected',
  'kept',
  'table',
  'difference',
] as const;
const ALWAYS_SHOWN = ['source', 'table', 'difference'];
const KEYS_SHOWN = 20;

export interface ReconcileFlags {
  repair?: boolean;
  force?: boolean;
  wait?: number;
  json?: boolean;
}

export async function reconcile(
  terminal: Terminal,
  label: string,
  names: string[],
  { json, wait, ...flags }: ReconcileFlags,
): Promise<Status> {
  const loads = await reconcileSpec(readSpec(terminal, label), { ...flags, loads: names, waitSeconds: wait });
  if (json) printJson(terminal, { loads });
  else printLines(terminal.stdout, [loads.map((load) => describeLoad(load).join('\n')).join('\n\n')]);
  return loads.every((load) => load.error === null && (differencesIn(load) === 0 || load.repair?.error === null))
    ? Status.done
    : Status.failed;
}

function differencesIn({ missing, different, extra }: Reconciliation): number {
  return missing + different + extra;
}

function describeLoad(load: Reconciliation): string[] {
  const { name, error, missing, different, extra, gone, keys, repair } = load;
  if (error !== null) return [`✗ ${name}: ${error}`];
  const title =
    differencesIn(load) === 0
      ? `✓ ${name}: the table agrees with its source`
      : `✗ ${name}: ${number(missing)} missing, ${number(different)} different, ${number(extra)} extra`;
  const shown = ['missing', 'different', 'extra'].flatMap((kind) =>
    keys.filter((key) => key.kind === kind).slice(0, KEYS_SHOWN),
  );
  const ending =
    repair?.status === 'ok'
      ? [`Repaired: ${describeCounts(repair.counts)}`, ...describePublished(repair.published)]
      : [repair?.error ?? '`--repair` mends the differences.'];
  const details = [
    ...tableOf(load),
    ...(gone > 0
      ? [`${counted(gone, 'stored row is', 'stored rows are')} no longer in the source, which is no difference here.`]
      : []),
    ...tabulate(shown.map(describeKey)),
    ...(differencesIn(load) > shown.length ? [`… and ${number(differencesIn(load) - shown.length)} more.`] : []),
    ...(differencesIn(load) > 0 ? ending : []),
  ];
  return [title, ...details.map((line) => `  ${line}`)];
}

/** A row for each group and measure, with a column for each explanation that there is. */
function tableOf({ by, sums, groups }: Reconciliation): string[] {
  const isNothing = ({ rows, sums: amounts }: Figures): boolean =>
    rows === 0 && amounts.every((amount) => Number(amount) === 0);
  const lines = LINES.filter((line) => ALWAYS_SHOWN.includes(line) || groups.some((group) => !isNothing(group[line])));
  const rowsOf = (group: ReconciledGroup): string[][] => [
    [
      ...group.group.map((value) => (value === null ? '(empty)' : cell(value))),
      'rows',
      ...lines.map((line) => number(group[line].rows)),
    ],
    ...sums.map((name, index) => [...by.map(() => ''), name, ...lines.map((line) => group[line].sums[index] ?? '0')]),
  ];
  return tabulate([[...by, '', ...lines], ...groups.flatMap(rowsOf)], (column) => column > by.length);
}

function describeKey({ kind, key, columns, place }: Difference): string[] {
  return [
    kind,
    key.map(cell).join(', '),
    [place, columns.length > 0 && `in ${columns.join(', ')}`].filter(Boolean).join(' '),
  ];
}
