import * as vscode from 'vscode';
import type { DecisionReport, Verdict } from '../../../server/src/protocol';
import { openRow } from '../navigation';
import { cancellably } from '../progress';
import { showFailedPublishing } from '../publishing';
import type { Server } from '../server';
import { saveSpec, type LoadTarget } from '../targets';
import { tickStep } from '../walkthrough';
import { rowCount } from '../wording';
import type { DecisionCalls, Filter, ItemCalls } from './messages';
import type { Opening } from './panels';

export function reviewOf(server: Server, target: LoadTarget): Opening {
  const { uri, load, rule } = target;
  const calls = { ...itemCalls(server, target, false), ...decisionCalls(server, target) };
  return { uri, subject: { kind: 'review', name: load, rule }, title: `Review ${load}`, calls };
}

/** Beside the spec, so that a rule can be tuned with its rows in sight. */
export function previewOf(server: Server, target: LoadTarget): Opening {
  const { uri, load, rule } = target;
  const calls = itemCalls(server, target, true);
  return { uri, subject: { kind: 'preview', name: load, rule }, title: `Preview ${load}`, calls, aside: true };
}

function itemCalls(server: Server, { uri, load }: LoadTarget, preview: boolean): ItemCalls {
  return {
    outline: () => server.request('loadspec/outline', { uri, query: { load, preview } }),
    items: (query) => server.request('loadspec/items', { uri, query: { ...query, load, preview } }),
    storedRow: (key) => server.request('loadspec/storedRow', { uri, query: { key, load, preview } }),
    openSource: (place) => openRow(place, { viewColumn: preview ? vscode.ViewColumn.One : vscode.ViewColumn.Beside }),
  };
}

function decisionCalls(server: Server, target: LoadTarget): DecisionCalls {
  const { uri, load } = target;
  return {
    tryCorrections: (id, corrections) => server.request('loadspec/try', { uri, request: { load, id, corrections } }),
    decide: async (decisions) =>
      (await saveSpec(uri)) ? noted(await server.request('loadspec/decide', { uri, request: { decisions } })) : null,
    decideAll: async (verdict, filter) => noted(await decideAll(server, target, verdict, filter)),
  };
}

/** An approval ticks the walkthrough's last step. */
function noted(report: DecisionReport | null): DecisionReport | null {
  if (report?.approved) tickStep('approve');
  showFailedPublishing(report ?? {});
  return report;
}

async function decideAll(
  server: Server,
  { uri, load }: LoadTarget,
  verdict: Verdict,
  { rule, text }: Filter,
): Promise<DecisionReport | null> {
  const filter = { load, rule, text, status: 'pending' } as const;
  // Counted afresh: a run may have added rows since the grid was drawn.
  const { total } = await server.request('loadspec/items', { uri, query: { ...filter, offset: 0, limit: 0 } });
  const [verb, doing, effect] =
    verdict.verdict === 'approve'
      ? [
          'Approve',
          'Approving',
          'They go into the table now. A row that breaks a rule which cannot be waived stays pending.',
        ]
      : ['Reject', 'Rejecting', 'They stay out of the table, also when they arrive again.'];
  const conditions = [rule && `broke ${rule}`, text && `hold "${text}"`].filter(Boolean).join(' and ');
  const detail = `These are all the pending rows of ${load}${conditions && ` that ${conditions}`}. ${effect}`;
  const chosen = await vscode.window.showWarningMessage(`${verb} ${rowCount(total)}?`, { modal: true, detail }, verb);
  if (!chosen || !(await saveSpec(uri))) return null;
  const report = await cancellably(`${doing} ${rowCount(total)}`, (cancellation) =>
    server.request('loadspec/decide', { uri, request: { ...verdict, all: [filter] } }, cancellation),
  );
  return report ?? null;
}
