import path from 'node:path';
import type { Counts, LoadReport, Preview, Publication, RunReport, TrappedRow } from '../protocol';
import { counted, harmless, listed, number } from '../words';
import { cell, type Paint, tabulate } from './terminal';

const OUTCOMES = [
  'inserted',
  'updated',
  'unchanged',
  'superseded',
  'skipped',
  'trapped',
  'rejected',
  'delete_marks',
] as const;
const BESIDES = ['deleted', 'released', 'warned'] as const;
const ROWS_SHOWN = 5;

/** A run's report for a person. */
export function summarise({ run, loads }: RunReport, spec: string, paint: Paint): string {
  const title = run === null ? `Dry run of ${spec}: nothing was changed` : `Run ${run} of ${spec}`;
  return [paint('bold', harmless(title)), ...loads.flatMap((load) => ['', ...describeLoad(load, paint)]), ''].join(
    '\n',
  );
}

function describeLoad(
  { name, status, error, counts, notices, traps, warnings, seconds, preview, reconciled, published = [] }: LoadReport,
  paint: Paint,
): string[] {
  const time = paint('dim', `(${seconds.toFixed(1)} s)`);
  const indented = (text: string): string => harmless(text).replace(/^/gm, '  ');
  const sent = describePublished(published.filter((publication) => publication.status === 'ok'));
  if (status === 'not_run')
    return [`${paint('dim', '–')} ${harmless(name)}: not run`, ...[error ?? '', ...sent].map(indented)];
  if (status === 'failed') {
    return [
      `${paint('red', '✗')} ${harmless(name)}: failed${notices.length > 0 ? '' : ', and nothing was changed'} ${time}`,
      ...[error ?? '', ...notices, ...sent].map(indented),
    ];
  }
  const waiting = counts.pending > 0 ? `, ${number(counts.pending)} pending in ${name}_trapped` : '';
  const rules = [
    ...traps.map(({ rule, rows }) => ['trapped', rule, number(rows), '']),
    ...warnings.map(({ rule, rows, places }) => [
      'warned',
      rule,
      number(rows),
      `at ${listed(places.slice(0, 3))}${rows > 3 ? ', …' : ''}`,
    ]),
  ];
  return [
    `${error === null ? paint('green', '✓') : paint('yellow', '!')} ${harmless(`${name}: ${counted(counts.rows, 'row')}${waiting}`)} ${time}`,
    indented(`${describeCounts(counts)}${reconciled ? `; ${counted(reconciled, 'group')} reconciled` : ''}`),
    ...tabulate(rules, (column) => column === 2).map((line) => paint('yellow', indented(line))),
    ...notices.map((notice) => indented(`note: ${notice}`)),
    ...sent.map(indented),
    ...(error === null ? [] : [paint('red', indented(error))]),
    ...(preview ? describePreview(preview).map(indented) : []),
  ];
}

export function describePublished(published: Publication[] = []): string[] {
  return published.map(({ message }) => message);
}

export function hasFailedPublish({ published = [] }: { published?: Publication[] }): boolean {
  return published.some(({ status }) => status === 'failed');
}

export function describeCounts(counts: Counts): string {
  const some = (names: readonly (keyof Counts)[]): string[] =>
    names
      .filter((name) => counts[name] > 0)
      .map((name) =>
        name === 'delete_marks' ? counted(counts[name], 'delete mark') : `${number(counts[name])} ${name}`,
      );
  const read = counts.read > 0 ? `${number(counts.read)} read = ${some(OUTCOMES).join(' + ')}` : 'nothing new to read';
  return [read, ...some(BESIDES)].join('; ');
}

export function describeTrapped({ file, line, values, problems }: TrappedRow): string {
  const offending = values.filter((value) => value.offending).map(({ column, value }) => `${column}=${cell(value)}`);
  return `${path.basename(file)}:${line}  ${offending.join(' ')}  ${problems.replace(/\s+/g, ' ')}`;
}

function describePreview({ trapped, changed }: Preview): string[] {
  const traps = trapped.flatMap(({ rule, rows, first }) => [
    `Would be trapped by ${rule}${rows > ROWS_SHOWN ? ` (the first ${ROWS_SHOWN} of ${number(rows)})` : ''}:`,
    ...first.slice(0, ROWS_SHOWN).map((row) => `  ${describeTrapped(row)}`),
  ]);
  const [first] = changed;
  const table = first
    ? tabulate([
        ['', ...Object.keys(first.values)],
        ...changed.map(({ change, values }) => [change, ...Object.values(values).map(cell)]),
      ])
    : [];
  return [...traps, ...(first ? ['The first rows that would change:'] : []), ...table.map((line) => `  ${line}`)];
}
