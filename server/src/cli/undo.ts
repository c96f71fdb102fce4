import { undoRun } from '../operations/undo';
import type { UndoneLoad } from '../protocol';
import { counted, number } from '../words';
import { describePublished, hasFailedPublish } from './summary';
import { printJson, printLines, readSpec, Status, type Terminal } from './terminal';

export async function undo(
  terminal: Terminal,
  label: string,
  { dryRun, wait, json }: { dryRun?: boolean; wait?: number; json?: boolean },
): Promise<Status> {
  const report = await undoRun(readSpec(terminal, label), { dryRun, waitSeconds: wait });
  const title = `${dryRun ? 'Would take back' : 'Took back'} run ${report.run}, of ${report.startedAt.slice(0, 19).replace('T', ' ')} UTC`;
  if (json) printJson(terminal, report);
  else printLines(terminal.stdout, [title, ...report.loads.map(describeLoad), ...describePublished(report.published)]);
  return hasFailedPublish(report) ? Status.failed : Status.done;
}

function describeLoad({ name, removed, restored, rows, pending, isDropped }: UndoneLoad): string {
  if (isDropped) return `  ${name}: that was its first run, so the table goes, with its ${counted(removed, 'row')}`;
  return `  ${name}: ${counted(removed, 'row')} out and ${number(restored)} back in, leaving ${counted(rows, 'row')} and ${number(pending)} pending`;
}
