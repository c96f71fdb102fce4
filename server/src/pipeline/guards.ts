import { Failure } from '../failure';
import { counted, listed, number } from '../words';
import type { LoadRun } from './load-run';

const DEFAULT_DELETES = { percent: 20, fromRows: 10 };
const DEFAULT_TRAPPED = { percent: 50, fromRows: 100 };

/** Watches a snapshot, or a whole run, from the moment that it is made. */
export class Guards {
  private readonly rows: number;
  private readonly before: { read: number; trapped: number; deleted: number };

  /** `subject` starts the messages. */
  constructor(
    private readonly run: LoadRun,
    private readonly subject: string,
  ) {
    this.rows = run.table.rows;
    this.before = { read: run.counts.read, ...run.guarded };
  }

  /** `rows` is how many the table had, where that was another table. */
  enforce(rows = this.rows): void {
    const { counts, guarded, options, hasBackfilled } = this.run;
    if (options.force) return;
    // A backfill is judged before its first group.
    if (!hasBackfilled)
      limitTrapped(this.run, this.subject, counts.read - this.before.read, guarded.trapped - this.before.trapped);
    this.limitDeletes(rows);
  }

  private limitDeletes(rows: number): void {
    const { guarded, plan, table } = this.run;
    const limit = plan.limits.deletes ?? DEFAULT_DELETES.percent;
    const shrinks = plan.strategy === 'replace' || plan.strategy === 'replace by';
    const gone = shrinks ? rows - table.rows : guarded.deleted - this.before.deleted;
    const isAll = gone >= rows || table.rows === 0;
    const isTooMany =
      gone * 100 > limit * rows && (plan.limits.deletes !== undefined || gone >= DEFAULT_DELETES.fromRows);
    if (gone <= 0 || limit >= 100 || !(isAll || isTooMany)) return;
    const share = isAll ? `all ${counted(rows, 'row')}` : `${number(gone)} of the ${counted(rows, 'row')}`;
    throw new Failure(
      `${this.subject} would ${shrinks ? 'shrink the table by' : 'delete'} ${share}, more than \`limit deletes ${limit}%\`. If that is right, run with \`--force\`, or raise the limit.`,
    );
  }
}

export function trapsTooMany({ plan }: LoadRun, read: number, trapped: number): boolean {
  const limit = plan.limits.trapped ?? DEFAULT_TRAPPED.percent;
  return trapped * 100 > limit * read && (plan.limits.trapped !== undefined || read >= DEFAULT_TRAPPED.fromRows);
}

export function limitTrapped(run: LoadRun, subject: string, read: number, trapped: number): void {
  if (!trapsTooMany(run, read, trapped)) return;
  const { plan, traps } = run;
  const limit = plan.limits.trapped ?? DEFAULT_TRAPPED.percent;
  const rules = [...traps].sort((a, b) => b[1] - a[1]).map(([rule, rows]) => `${rule} (${number(rows)})`);
  throw new Failure(
    `${subject} would trap ${number(trapped)} of ${counted(read, 'row')}, more than \`limit trapped ${limit}%\`${rules.length > 0 ? `: ${listed(rules)}` : ''}. Look at them with \`--dry-run --force\`, then mend the spec or the source, or go on with \`--force\`.`,
  );
}
