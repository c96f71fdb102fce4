import * as vscode from 'vscode';
import type { RunOptions } from '../../server/src/protocol';
import { testConnection } from './connections';
import { newSpecFromFiles } from './drafts';
import { registerNavigation } from './navigation';
import { changesOf } from './panels/changes';
import { Panels } from './panels/panels';
import { pictureOf } from './panels/picture';
import { profileOf } from './panels/profile';
import { reconciliationOf } from './panels/reconciliation';
import { previewOf, reviewOf } from './panels/review';
import { tableOf } from './panels/table';
import { ResultsView } from './results/view';
import { Runner } from './runner';
import { Server } from './server';
import { SqlDocuments } from './sql';
import { chooseLoad, chooseSpec, requireLoad, targetOf, type LoadTarget, type TargetArgument } from './targets';
import { Tasks } from './tasks';
import { undoLastRun } from './undo';
import { Walkthrough } from './walkthrough';
import { messageOf, withoutLinks } from './wording';
import { exportRows, importWorkbook } from './workbooks';

type Action = (argument?: TargetArgument, selection?: unknown) => unknown;

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel('Loadspec', { log: true });
  const server = (running = new Server(
    context.asAbsolutePath('dist/server-main.js'),
    context.globalStorageUri.fsPath,
    output,
  ));
  const panels = new Panels(vscode.Uri.joinPath(context.extensionUri, 'dist', 'pages'));
  const view = new ResultsView(server);
  const sql = new SqlDocuments(server);
  const runner = new Runner(server, view, output, (uri, { name, status, preview }) => {
    const opening = previewOf(server, { uri, load: name });
    // A real run makes the preview stale.
    if (status === 'ok' && !preview) panels.close(uri, opening.subject);
    else if (preview?.trapped.length || (preview && panels.has(uri, opening.subject))) panels.show(opening);
  });
  const walkthrough = new Walkthrough(context, {
    profile: (target, column) => panels.show({ ...profileOf(server, target), column }),
    runLoad: (target) => runner.run(target),
    review: (target, column) => panels.show({ ...reviewOf(server, target), column }),
  });

  const runLoad =
    (options: RunOptions): Action =>
    async (argument) =>
      runner.run(await chooseLoad(server, argument), options);
  const onLoad =
    (action: (target: LoadTarget) => unknown): Action =>
    async (argument) => {
      const target = await requireLoad(server, argument);
      return target && action(target);
    };
  const commands: Record<string, Action> = {
    runLoad: runLoad({}),
    runForced: runLoad({ force: true }),
    rebuild: runLoad({ full: true }),
    preview: runLoad({ dryRun: true }),
    runAll: async (argument) => runner.run(await chooseSpec(argument)),
    cancel: () => runner.cancelAll(),
    review: onLoad((target) => panels.show(reviewOf(server, target))),
    showPreview: onLoad((target) => panels.show(previewOf(server, target))),
    profile: onLoad((target) => panels.show(profileOf(server, target))),
    reconcile: onLoad((target) => panels.show(reconciliationOf(server, target, output))),
    showChanges: onLoad(async (target) => {
      const opening = await changesOf(server, target);
      if (opening) panels.show(opening);
    }),
    showSql: onLoad((target) => sql.show(target)),
    async showPicture(argument) {
      const target = await chooseSpec(argument);
      if (target) panels.show(pictureOf(server, view, target.uri));
    },
    async undo(argument) {
      const target = await chooseSpec(argument);
      if (target && (await undoLastRun(server, target, output))) view.refresh();
    },
    async openTable(argument) {
      const target = targetOf(argument) ?? (await chooseSpec());
      const opening = target && (await tableOf(server, target));
      if (opening) panels.show(opening);
    },
    testConnection: (argument) => testConnection(server, argument),
    newSpec: (clicked, selected) => newSpecFromFiles(server, clicked, selected),
    exportRows: onLoad((target) => exportRows(server, target)),
    async importWorkbook(argument) {
      const target = await chooseSpec(argument);
      if (target) await importWorkbook(server, target, output);
    },
    getStarted: () => walkthrough.open(),
    sample: (action) => walkthrough.step(action),
    refresh: () => view.refresh(),
    showOutput: () => output.show(true),
  };

  context.subscriptions.push(
    output,
    view,
    runner,
    panels,
    sql,
    vscode.tasks.registerTaskProvider('loadspec', new Tasks(context.asAbsolutePath('dist/cli.js'))),
    view.onDidRead((standing) => standing.forEach((_, uri) => panels.redrawPicture(uri))),
    vscode.workspace.onDidChangeTextDocument(({ document }) => panels.redrawPicture(document.uri.toString())),
    ...registerNavigation(server),
    ...Object.entries(commands).map(([name, action]) => register(name, action, output)),
    server.on('loadspec/resultsChanged', ({ uri }) => {
      view.refreshSoon();
      panels.warehouseChanged(uri);
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(async () => {
      await server.request('loadspec/trust', {});
      view.refresh();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Left to itself, the editor would show a failure as a fault of the extension, and make links of its text. */
function register(name: string, action: Action, output: vscode.LogOutputChannel): vscode.Disposable {
  return vscode.commands.registerCommand(`loadspec.${name}`, async (...args: Parameters<Action>) => {
    try {
      return await action(...args);
    } catch (error) {
      output.error(messageOf(error));
      // With no button, the editor would cut the message to one line.
      const answer = vscode.window.showErrorMessage(withoutLinks(messageOf(error)), 'Show Log');
      return void answer.then((chosen) => chosen && output.show(true));
    }
  });
}
