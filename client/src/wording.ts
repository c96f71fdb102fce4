import type { LoadOverview } from '../../server/src/editor-protocol';
import type { Counts, DecisionReport, LoadReport } from '../../server/src/protocol';

/** What became of the rows that were read, then what else the run did. */
export const OUTCOMES = [
  'inserted',
  'updated',
  'unchanged',
  'superseded',
  'skipped',
  'trapped',
  'rejected',
  'delete_marks',
  'deleted',
  'released',
  'warned',
] as const satisfies (keyof Counts)[];

export function figure(count: number): string {
  return count.toLocaleString('en');
}

export function rowCount(count: number): string {
  return `${figure(count)} ${count === 1 ? 'row' : 'rows'}`;
}

export function momentOf(isoText: string): string {
  return new Date(isoText).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

export function nameOfCount(count: keyof Counts): string {
  return count.replace('_', ' ');
}

/** `9 inserted, 2 trapped` */
export function outcomeOf({ status, counts, decided, undid }: LoadReport): string {
  if (status !== 'ok') return status === 'failed' ? 'failed' : 'not run';
  if (undid !== undefined) return `took back run ${undid}`;
  if (decided) return outcomeOfDecisions({ superseded: 0, repeated: 0, failed: 0, ...decided });
  const parts = OUTCOMES.filter((name) => counts[name] > 0).map(
    (name) => `${figure(counts[name])} ${nameOfCount(name)}`,
  );
  return parts.join(', ') || 'nothing new';
}

/** `12 rows, 5 pending` */
export function totalsOf({ latest, pendingRows }: LoadOverview): string {
  if (!latest) return 'not run yet';
  if (latest.status === 'failed') return 'failed';
  const rows = rowCount(latest.counts.rows);
  return pendingRows > 0 ? `${rows}, ${figure(pendingRows)} pending` : rows;
}

/** `2 approved, 1 could not be applied` */
export function outcomeOfDecisions({
  approved,
  rejected,
  superseded,
  repeated,
  failed,
}: Omit<DecisionReport, 'problems' | 'run'>): string {
  const counts = {
    approved,
    'of them lost to a newer version': superseded,
    rejected,
    'decided before': repeated,
    'could not be applied': failed,
  };
  const parts = Object.entries(counts).filter(([, count]) => count > 0);
  return parts.map(([name, count]) => `${figure(count)} ${name}`).join(', ') || 'Nothing was decided';
}

/** A notification turns `[text](command:…)` into a link, and a message may quote a file's content. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

export function oneLine(text: string): string {
  return text.replace(/\r\n?|\n/g, ' ↵ ');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
