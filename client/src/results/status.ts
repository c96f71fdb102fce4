import * as vscode from 'vscode';
import { fileNameOf } from '../targets';
import { failureOf, figure, totalsOf, visible } from '../wording';
import type { Standing } from './store';

const MOST_LOADS_LISTED = 20;

/** One line for all specs of the workspace. A click opens the view. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('loadspec.status', vscode.StatusBarAlignment.Left);
  private standing: Standing = new Map();
  private isRunning = false;

  constructor() {
    this.item.name = 'Loadspec';
    this.item.command = 'loadspec.results.focus';
  }

  setRunning(isRunning: boolean): void {
    this.isRunning = isRunning;
    this.show(this.standing);
  }

  show(standing: Standing): void {
    this.standing = standing;
    const { isRunning } = this;
    const loads = [...standing].flatMap(([uri, all]) => all.map((load) => ({ ...load, spec: fileNameOf(uri) })));
    if (loads.length === 0) return this.item.hide();
    const failed = loads.filter(({ latest }) => latest?.status === 'failed').length;
    const troubled = loads.filter(({ latest }) => failureOf(latest) !== undefined).length;
    const pending = loads.reduce((sum, { pendingRows }) => sum + pendingRows, 0);
    const news = [
      failed > 0 && `${figure(failed)} failed`,
      troubled > failed && `${figure(troubled - failed)} not published`,
      pending > 0 && `${figure(pending)} pending`,
    ];
    const summary = isRunning ? 'running' : news.filter(Boolean).join(', ');
    const label = summary ? `Loadspec: ${summary}` : 'Loadspec';
    this.item.text = `$(${isRunning ? 'sync~spin' : troubled > 0 ? 'error' : 'database'}) ${label}`;
    this.item.accessibilityInformation = { label };
    const lines = loads.slice(0, MOST_LOADS_LISTED).map((load) => `${load.name} (${load.spec}): ${totalsOf(load)}`);
    const rest = loads.length - lines.length;
    this.item.tooltip = visible([...lines, ...(rest > 0 ? [`And ${figure(rest)} more`] : [])].join('\n'));
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
