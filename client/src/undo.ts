import * as vscode from 'vscode';
import type { Target } from '../../server/src/editor-protocol';
import type { UndoneLoad, UndoOptions, UndoReport } from '../../server/src/protocol';
import { cancellably } from './progress';
import { showFailedPublishing } from './publishing';
import type { Server } from './server';
import { fileNameOf } from './targets';
import { figure, momentOf, rowCount } from './wording';

const STATUS_MILLISECONDS = 8_000;
const AFTERWARDS = 'Its trapped rows, decisions and history go too, and the next run reads its files again.';

/** Rehearses, says what would go, and takes back just that run. Says whether it did. */
export async function undoLastRun(server: Server, { uri }: Target, output: vscode.LogOutputChannel): Promise<boolean> {
  const undo = (title: string, options: UndoOptions): Promise<UndoReport | undefined> =>
    cancellably(title, (cancellation) => server.request('loadspec/undo', { uri, options }, cancellation));

  const rehearsed = await undo('Working out what an undo would take back', { dryRun: true });
  if (!rehearsed) return false;
  const { run, startedAt, loads } = rehearsed;
  const question = `Take back run ${run} of ${fileNameOf(uri)}?`;
  const detail = [`It started ${momentOf(startedAt)}.`, loads.map(describeLoad).join('\n'), AFTERWARDS].join('\n\n');
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Undo Run'))) return false;

  // A scheduler may have run the spec while the question stood open.
  const report = await undo(`Taking back run ${run}`, { expected: run });
  if (!report) return false;
  for (const load of report.loads) output.info(`Took back run ${run}. ${describeLoad(load)}`);
  showFailedPublishing(report);
  vscode.window.setStatusBarMessage(`Took back run ${run}.`, STATUS_MILLISECONDS);
  return true;
}

function describeLoad({ name, removed, restored, rows, pending, isDropped }: UndoneLoad): string {
  return isDropped
    ? `${name}: that was its first run, so the table goes, with its ${rowCount(removed)}.`
    : `${name}: ${rowCount(removed)} out and ${figure(restored)} back in, leaving ${rowCount(rows)} and ${figure(pending)} pending.`;
}
