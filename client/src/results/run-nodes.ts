import type { Target } from '../../../server/src/editor-protocol';
import type { LoadReport, RecordedRun } from '../../../server/src/protocol';
import { figure, momentOf, nameOfCount, outcomeOf, outcomesIn, rowCount } from '../wording';
import { Node, type Look } from './node';
import { rowNodes, ruleNode } from './row-nodes';

const UNDO_NOTES = {
  possible: 'The journal has its changes: they can be shown, and taken back.',
  expired: 'The journal no longer has its changes.',
  done: 'It was taken back.',
};

/** The latest run with its counts, and beside it what it had to say. */
export function runNodes(parent: Node, target: Target, run: RecordedRun): Node[] {
  const children = hasCounts(run) ? (node: Node): Node[] => countNodes(node, run) : undefined;
  return [new Node(parent, 'run', runLook(target, run), children), ...remarkNodes(parent, target, run)];
}

/** What it had to say is folded away with its counts. */
export function earlierRunNode(parent: Node, target: Target, run: RecordedRun): Node {
  const look = runLook(target, run);
  const description = `${look.description} · ${momentOf(run.startedAt)}`;
  const children = (node: Node): Node[] => [
    ...(hasCounts(run) ? countNodes(node, run) : []),
    ...remarkNodes(node, target, run),
  ];
  const hasChildren = hasCounts(run) || run.notices.length > 0;
  return new Node(parent, `run ${run.run}`, { ...look, description }, hasChildren ? children : undefined);
}

function hasCounts({ status, undid }: RecordedRun): boolean {
  return status === 'ok' && undid === undefined;
}

function runLook(ofLoad: Target, run: RecordedRun): Look {
  const { undo, undid } = run;
  const when = `Started ${new Date(run.startedAt).toLocaleString()}, took ${run.seconds.toFixed(1)} s`;
  const outcome = outcomeLook(run, undo ? `${when}\n${UNDO_NOTES[undo]}` : when);
  const look: Look = { label: `Run ${run.run}`, icon: 'pass', colour: 'passed', ...outcome };
  if (undid !== undefined) return { ...look, icon: 'discard', colour: undefined };
  if (undo === 'done')
    return { ...look, description: `undone: ${look.description}`, icon: 'circle-slash', colour: undefined };
  if (undo === null) return look;
  const target = { ...ofLoad, run: run.run };
  const changed: Look = { ...look, target, click: ['loadspec.showChanges', target] };
  return undo === 'possible' ? { ...changed, context: 'run' } : { ...changed, colour: undefined };
}

export function previewNode(parent: Node, target: Target, report: LoadReport): Node {
  const look: Look = { label: 'Preview', icon: 'eye', expanded: true, ...outcomeLook(report, 'Nothing was written.') };
  if (report.status !== 'ok') return new Node(parent, 'failed preview', look);
  return new Node(parent, 'preview', { ...look, context: 'preview', target }, (node) => {
    const rules = (report.preview?.trapped ?? []).map(({ first, ...count }) =>
      ruleNode(node, target, count, (rule) => {
        const rest = count.rows - first.length;
        const more = rest > 0 ? [new Node(rule, 'more', { label: `and ${figure(rest)} more`, icon: 'ellipsis' })] : [];
        return [...rowNodes(rule, first), ...more];
      }),
    );
    const clean = new Node(node, 'clean', { label: 'No new row would be trapped', icon: 'pass', colour: 'passed' });
    return [...remarkNodes(node, target, report), ...(rules.length > 0 ? rules : [clean])];
  });
}

function outcomeLook(report: LoadReport, footnote: string): Partial<Look> {
  const description = (report.status === 'ok' ? null : report.error) ?? outcomeOf(report);
  const look = { description, tooltip: `${description}\n${footnote}` };
  return report.status === 'ok' ? look : { ...look, icon: 'error', colour: 'error' };
}

/** The counts that are not zero. */
function countNodes(parent: Node, { counts }: LoadReport): Node[] {
  return (['read', ...outcomesIn(counts)] as const).map(
    (name) => new Node(parent, name, { label: nameOfCount(name), description: figure(counts[name]) }),
  );
}

/** The publishing that failed, the notices, and the `warn` rules that fired. */
function remarkNodes(parent: Node, { uri, load }: Target, { notices, warnings, published = [] }: LoadReport): Node[] {
  return [
    ...published
      .filter(({ status }) => status === 'failed')
      .map(
        ({ target, message }) =>
          new Node(parent, `publish ${target}`, {
            label: `Not published to ${target}`,
            description: message,
            icon: 'error',
            colour: 'error',
          }),
      ),
    ...notices.map((label, index) => new Node(parent, `notice ${index}`, { label, icon: 'info' })),
    ...warnings.map(
      ({ rule, rows }) =>
        new Node(parent, `warning ${rule}`, {
          label: rule,
          description: `${rowCount(rows)} warned`,
          icon: 'warning',
          colour: 'warning',
          click: ['loadspec.openClause', uri, load, rule],
        }),
    ),
  ];
}
