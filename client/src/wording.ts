import type { LoadOverview } from '../../server/src/editor-protocol';
import type { Counts, DecisionReport, LoadReport } from '../../server/src/protocol';

const TOTALS = ['read', 'pending', 'rows'];

/** What became of the rows that were read, then what else the run did: the counts that are not zero, as they come. */
export function outcomesIn(counts: Counts): (keyof Counts)[] {
  return (Object.keys(counts) as (keyof Counts)[]).filter((name) => !TOTALS.includes(name) && counts[name] > 0);
}

/** Why a load needs looking into. A publish that failed leaves the load's table committed. */
export function failureOf(run: LoadReport | undefined): string | undefined {
  if (run?.status === 'failed') return run.error ?? 'failed';
  const failed = run?.published?.filter(({ status }) => status === 'failed');
  return failed?.map(({ message }) => message).join('\n') || undefined;
}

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
  const parts = outcomesIn(counts).map((name) => `${figure(counts[name])} ${nameOfCount(name)}`);
  return parts.join(', ') || 'nothing new';
}

/** `12 rows, 5 pending` */
export function totalsOf({ latest, pendingRows }: LoadOverview): string {
  if (!latest) return 'not run yet';
  if (latest.status === 'failed') return 'failed';
  const pending = pendingRows > 0 && `${figure(pendingRows)} pending`;
  return [rowCount(latest.counts.rows), pending, failureOf(latest) && 'publishing failed'].filter(Boolean).join(', ');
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

/** Control characters and marks of direction are spelt out: unseen, they would hide or reorder what stands beside them. */
export function visible(text: string): string {
  return text.replace(
    /[^\P{Cc}\r\n\t]|\p{Bidi_Control}/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A notification turns `[text](command:…)` into a link, and a message may quote a file's content. */
export function withoutLinks(text: string): string {
  return visible(text).replaceAll('](', ']\u200b(');
}

export function oneLine(text: string): string {
  return visible(text).replace(/\r\n?|\n/g, ' ↵ ');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
