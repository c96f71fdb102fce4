import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Target } from '../../server/src/editor-protocol';
import { cancellably } from './progress';
import { showFailedPublishing } from './publishing';
import type { Server } from './server';
import { saveSpec, type LoadTarget } from './targets';
import { outcomeOfDecisions, rowCount, withoutLinks } from './wording';

export async function exportRows(server: Server, { uri, load }: LoadTarget): Promise<void> {
  const exported = await cancellably(`Exporting the pending rows of ${load}`, (cancellation) =>
    server.request('loadspec/export', { uri, request: { load } }, cancellation),
  );
  if (!exported) return;
  const files = exported.paths.map((path) => vscode.Uri.file(path));
  const [file] = files;
  if (!file) return void vscode.window.showInformationMessage(withoutLinks(`No row of ${load} is pending.`));
  const names = new Intl.ListFormat('en').format(files.map((each) => vscode.workspace.asRelativePath(each)));
  const message = `Exported ${rowCount(exported.rows)} to ${names}.`;
  const reveal = vscode.workspace.getWorkspaceFolder(file) ? 'revealInExplorer' : 'revealFileInOS';
  void vscode.window
    .showInformationMessage(withoutLinks(message), 'Reveal')
    .then((chosen) => chosen && vscode.commands.executeCommand(reveal, file));
}

export async function importWorkbook(server: Server, { uri }: Target, output: vscode.LogOutputChannel): Promise<void> {
  const folder = vscode.Uri.joinPath(vscode.Uri.parse(uri), '..');
  const exports = vscode.Uri.joinPath(folder, 'review');
  const [file] =
    (await vscode.window.showOpenDialog({
      title: 'Import Review Workbook',
      openLabel: 'Import',
      defaultUri: existsSync(exports.fsPath) ? exports : folder,
      filters: { Workbooks: ['xlsx'] },
    })) ?? [];
  if (!file || !(await saveSpec(uri))) return;
  const name = basename(file.fsPath);
  const report = await cancellably(`Importing ${name}`, (cancellation) =>
    server.request('loadspec/import', { uri, request: { path: file.fsPath } }, cancellation),
  );
  if (!report) return;
  showFailedPublishing(report);

  const waiting = report.waiting > 0 ? ` No answer yet for ${rowCount(report.waiting)}.` : '';
  const summary = `${name}: ${outcomeOfDecisions(report)}.${waiting}`;
  const problems = report.problems.map(({ row, message }) => `Row ${row}: ${message}`);
  output.info(summary);
  for (const problem of problems) output.warn(problem);
  if (problems.length === 0) return void vscode.window.showInformationMessage(withoutLinks(summary));
  void vscode.window
    .showWarningMessage(withoutLinks(`${summary} ${problems[0]}`), 'Show Log')
    .then((chosen) => chosen && output.show(true));
}
