import * as vscode from 'vscode';
import type { ReconcileOptions, Reconciliation } from '../../../server/src/protocol';
import { cancellably } from '../progress';
import { showFailedPublishing } from '../publishing';
import type { Server } from '../server';
import { saveSpec, type LoadTarget } from '../targets';
import { outcomeOf } from '../wording';
import type { ReconcileCalls } from './messages';
import type { Opening } from './panels';

const REPAIRING =
  'The load is brought up to date. Then missing rows are inserted, different ones get the values of the source, and extra ones are deleted. This is a run like any other, and can be undone.';
const FORCING = 'For this run, nothing limits how many rows are deleted or trapped.';

export function reconciliationOf(server: Server, { uri, load }: LoadTarget, output: vscode.LogOutputChannel): Opening {
  async function reconcile(title: string, options: ReconcileOptions): Promise<Reconciliation | null> {
    const [found] =
      (await cancellably(title, (cancellation) =>
        server.request('loadspec/reconcile', { uri, options: { ...options, loads: [load] } }, cancellation),
      )) ?? [];
    if (found?.error) throw new Error(found.error);
    return found ?? null;
  }

  const calls: ReconcileCalls = {
    reconcile: () => reconcile(`Comparing ${load} with its source`, {}),
    async repair(force) {
      const question = `Repair ${load}${force ? ' with its guards lifted' : ''}?`;
      const detail = force ? `${REPAIRING}\n\n${FORCING}` : REPAIRING;
      const chosen = await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Repair');
      if (!chosen || !(await saveSpec(uri))) return null;
      const found = await reconcile(`Repairing ${load}`, { repair: true, force });
      if (found?.repair) output.info(`Repair of ${load}: ${found.repair.error ?? outcomeOf(found.repair)}`);
      showFailedPublishing(found?.repair ?? {});
      return found && { report: found.repair };
    },
  };
  return { uri, subject: { kind: 'reconciliation', name: load }, title: `Reconcile ${load}`, calls };
}
