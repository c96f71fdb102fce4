import * as vscode from 'vscode';
import type { Target } from '../../server/src/editor-protocol';
import type { LoadReport, Progress, RunOptions, RunReport } from '../../server/src/protocol';
import { confirmOverrides, remediesFor, type Remedy } from './overrides';
import type { ResultsView } from './results/view';
import type { Server } from './server';
import { fileNameOf, saveSpec } from './targets';
import { messageOf, outcomeOf, withoutLinks } from './wording';

const STATUS_MILLISECONDS = 8_000;

interface ActiveRun {
  cancellation: vscode.CancellationTokenSource;
  show?: (progress: Progress) => void;
}

/** Runs loads with progress and Cancel. Success shows in the view; only a failure interrupts. */
export class Runner implements vscode.Disposable {
  /** By spec. */
  private readonly active = new Map<string, ActiveRun>();
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly view: ResultsView,
    private readonly output: vscode.LogOutputChannel,
    private readonly onLoad: (uri: string, load: LoadReport) => void,
  ) {
    this.listener = server.on('loadspec/progress', ({ uri, progress }) => this.active.get(uri)?.show?.(progress));
  }

  /** Gives nothing where nothing ran to its end. */
  async run(target: Target | undefined, options: RunOptions = {}): Promise<RunReport | undefined> {
    if (!target || !(await confirmOverrides(target, options))) return undefined;
    if (this.active.has(target.uri)) {
      void vscode.window.showInformationMessage(withoutLinks(`${fileNameOf(target.uri)} is already running.`));
      return undefined;
    }
    const report = await this.perform(target, options);
    if (!report) return undefined;
    this.announce(target.uri, report, options);
    await this.view.showRun(target.uri, report, options.dryRun ?? false);
    for (const load of report.loads) this.onLoad(target.uri, load);
    return report;
  }

  cancelAll(): void {
    for (const { cancellation } of this.active.values()) cancellation.cancel();
  }

  dispose(): void {
    this.listener.dispose();
  }

  private async perform(target: Target, options: RunOptions): Promise<RunReport | undefined> {
    const uri = vscode.Uri.parse(target.uri);
    const run: ActiveRun = { cancellation: new vscode.CancellationTokenSource() };
    this.track(target.uri, run);
    try {
      // A preview changes nothing, so it takes the text as it stands.
      if (!options.dryRun && !(await saveSpec(target.uri))) return undefined;
      return await this.withProgress(target, options, run);
    } catch (error) {
      if (run.cancellation.token.isCancellationRequested) {
        vscode.window.setStatusBarMessage(
          'Cancelled. A load that had not finished changed nothing.',
          STATUS_MILLISECONDS,
        );
      } else {
        void this.complain(messageOf(error), uri);
      }
      return undefined;
    } finally {
      this.track(target.uri, undefined);
      run.cancellation.dispose();
    }
  }

  private track(uri: string, run: ActiveRun | undefined): void {
    if (run) this.active.set(uri, run);
    else this.active.delete(uri);
    this.view.setRunning(uri, run !== undefined);
    void vscode.commands.executeCommand('setContext', 'loadspec.running', this.active.size > 0);
  }

  private withProgress({ uri, load }: Target, options: RunOptions, run: ActiveRun): Thenable<RunReport> {
    const subject = load ?? fileNameOf(uri);
    const title = withoutLinks(`${options.dryRun ? 'Previewing' : 'Running'} ${subject}`);
    const location = vscode.ProgressLocation.Notification;
    return vscode.window.withProgress({ title, location, cancellable: true }, (bar, cancelButton) => {
      cancelButton.onCancellationRequested(() => run.cancellation.cancel());
      let shown = 0;
      run.show = (progress) => {
        const message = withoutLinks(load === undefined ? `${progress.load}, ${progress.step}` : progress.step);
        bar.report({ message, increment: Math.max(0, progress.fraction - shown) * 100 });
        shown = Math.max(shown, progress.fraction);
      };
      const loads = load === undefined ? [] : [load];
      return this.server.request('loadspec/run', { uri, options: { ...options, loads } }, run.cancellation.token);
    });
  }

  private announce(uri: string, { loads }: RunReport, options: RunOptions): void {
    const lines = [];
    for (const load of loads) {
      const { name, status, notices, error } = load;
      const line = `${options.dryRun ? 'Preview of ' : ''}${name}: ${outcomeOf(load)}`;
      lines.push(line);
      this.output.info(line);
      for (const notice of notices) this.output.warn(`${name}: ${notice}`);
      for (const { status, message } of load.published ?? []) if (status === 'ok') this.output.info(message);
      if (status === 'not_run' || error === null) continue;
      const message = `${name} ${status === 'ok' ? 'was loaded' : 'failed'}. ${error}`;
      const remedies = remediesFor(message, options);
      void (remedies.length > 0 ? this.offer(message, { uri, load: name }, remedies) : this.complain(message));
    }
    vscode.window.setStatusBarMessage(lines.join('; '), STATUS_MILLISECONDS);
  }

  private async offer(message: string, target: Target, remedies: Remedy[]): Promise<void> {
    this.output.error(message);
    const chosen = await vscode.window.showErrorMessage(withoutLinks(message), ...remedies);
    if (chosen) await this.run(target, chosen.options);
  }

  private async complain(message: string, spec?: vscode.Uri): Promise<void> {
    this.output.error(message);
    const diagnostics = spec ? vscode.languages.getDiagnostics(spec) : [];
    const hasErrors = diagnostics.some(({ severity }) => severity === vscode.DiagnosticSeverity.Error);
    const [title, command] = hasErrors
      ? ['Show Problems', 'workbench.actions.view.problems']
      : ['Show Log', 'loadspec.showOutput'];
    if (await vscode.window.showErrorMessage(withoutLinks(message), title))
      await vscode.commands.executeCommand(command);
  }
}
