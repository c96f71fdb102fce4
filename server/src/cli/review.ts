import { Refusal } from '../failure';
import { decide, decideByRule, listPending, type PendingList } from '../operations/review';
import type { DecisionReport, Verdict } from '../protocol';
import { counted, number } from '../words';
import { describePublished, describeTrapped, hasFailedPublish } from './summary';
import { printJson, printLines, readSpec, Status, type Terminal } from './terminal';

export interface DecideFlags {
  set?: string[];
  note?: string;
  by?: string;
  rule?: string;
  load?: string;
  wait?: number;
  json?: boolean;
}

export async function reviewList(
  terminal: Terminal,
  label: string,
  load: string | undefined,
  flags: { rule?: string; limit: number; json?: boolean },
): Promise<Status> {
  const loads = await listPending(readSpec(terminal, label), load ? [load] : [], {
    ...flags,
    rule: flags.rule?.toLowerCase(),
  });
  if (flags.json) printJson(terminal, { loads });
  else printLines(terminal.stdout, [loads.map(describeList).join('\n\n')]);
  return Status.done;
}

function describeList({ name, pending, rules, rows }: PendingList): string {
  const byRule = rules.map(({ rule, rows }) => `${rule} ${number(rows)}`).join(', ');
  const more =
    pending > rows.length
      ? [`  … and ${number(pending - rows.length)} more. \`--limit\` shows more, and \`--rule\` fewer.`]
      : [];
  return [
    `${name}: ${counted(pending, 'row')} pending${byRule && ` (${byRule})`}`,
    ...rows.map((row) => `  ${row.id}  ${describeTrapped(row)}`),
    ...more,
  ].join('\n');
}

export async function reviewDecide(
  terminal: Terminal,
  verdict: Verdict['verdict'],
  label: string,
  ids: string[],
  flags: DecideFlags,
): Promise<Status> {
  const { set = [], note, by, rule, load, wait: waitSeconds, json } = flags;
  if (ids.length > 0 === (rule !== undefined))
    throw new Refusal('Name the rows either by their review ids or with `--rule NAME`. `review list` shows both.');
  if (rule !== undefined && set.length > 0)
    throw new Refusal('`--set` corrects the rows that you name by id. To mend all rows of a rule, write a `fix`.');
  const file = readSpec(terminal, label);
  const corrections = Object.fromEntries(set.map(parseCorrection));
  const report =
    rule === undefined
      ? await decide(file, { decisions: ids.map((id) => ({ id, verdict, corrections, note, by })), waitSeconds })
      : await decideByRule(file, rule.toLowerCase(), load ? [load] : [], { verdict, note, by, waitSeconds });
  if (json) printJson(terminal, report);
  else printLines(terminal.stdout, describeDecisions(report));
  return report.failed > 0 || hasFailedPublish(report) ? Status.failed : Status.done;
}

function parseCorrection(written: string): [string, string] {
  const [, column, value] = /^([^=]+)=(.*)$/s.exec(written) ?? [];
  if (column === undefined || value === undefined)
    throw new Refusal(`\`--set ${written}\` is not COLUMN=VALUE. To empty a value, write nothing after the \`=\`.`);
  return [column, value];
}

function describeDecisions({
  run,
  approved,
  rejected,
  superseded,
  repeated,
  failed,
  problems,
  published,
}: DecisionReport): string[] {
  const figures = Object.entries({ approved, rejected, 'decided so before': repeated, 'not applied': failed }).filter(
    ([, count]) => count > 0,
  );
  const summary =
    figures.map(([what, count]) => `${number(count)} ${what}`).join(', ') || 'No row is pending under that rule';
  const more = failed > problems.length ? [`  … and ${number(failed - problems.length)} more.`] : [];
  return [
    `${run === null ? '' : `Run ${run}: `}${summary}.`,
    ...(superseded > 0
      ? [`  ${counted(superseded, 'approved row')} lost to a newer version of the same key, which stays in the table.`]
      : []),
    ...problems.map(({ id, message }) => `  ${id}: ${message}`),
    ...more,
    ...describePublished(published),
  ];
}
