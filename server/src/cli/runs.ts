import { listRuns } from '../operations/results';
import type { RecordedRun } from '../protocol';
import { number } from '../words';
import { describeCounts } from './summary';
import { printJson, printLines, readSpec, Status, tabulate, type Terminal } from './terminal';

const HEADERS = ['run', 'started (UTC)', 'load', 'status', 'rows', 'pending', 'what happened'];

export async function runs(
  terminal: Terminal,
  label: string,
  { last, json }: { last: number; json?: boolean },
): Promise<Status> {
  const recorded = await listRuns(readSpec(terminal, label), last);
  const rows = recorded.map((run) => [
    String(run.run),
    run.startedAt.slice(0, 19).replace('T', ' '),
    run.name,
    run.undo === 'done' ? 'undone' : run.status.replace('_', ' '),
    number(run.counts.rows),
    number(run.counts.pending),
    whatHappened(run),
  ]);
  const lines =
    rows.length > 0
      ? tabulate([HEADERS, ...rows], (column) => [0, 4, 5].includes(column))
      : [`${label} has not been run yet.`];
  if (json) printJson(terminal, { runs: recorded });
  else printLines(terminal.stdout, lines);
  return Status.done;
}

function whatHappened({ error, decided, undid, counts }: RecordedRun): string {
  if (decided) return `review: ${number(decided.approved)} approved, ${number(decided.rejected)} rejected`;
  return error ?? (undid ? `took back run ${undid}` : describeCounts(counts));
}
