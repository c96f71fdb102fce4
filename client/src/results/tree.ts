import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { LoadOverview, Target } from '../../../server/src/editor-protocol';
import type { RuleCount } from '../../../server/src/protocol';
import { failureOf, figure, totalsOf } from '../wording';
import { Node, problemNode, type Look } from './node';
import { rowNodes, ruleNode } from './row-nodes';
import { earlierRunNode, previewNode, runNodes } from './run-nodes';
import type { Reading, ResultsStore } from './store';

const PAGE_ROWS = 100;

/** Builds the view's nodes: specs, their loads, each load's runs, and its trapped rows by rule. */
export class ResultsTree {
  /** How many rows or runs to show, by the id of the node above them. */
  private readonly limits = new Map<string, number>();

  constructor(private readonly store: ResultsStore) {}

  showMore(id: string): void {
    this.limits.set(id, (this.limits.get(id) ?? PAGE_ROWS) + PAGE_ROWS);
  }

  specNode(file: vscode.Uri, expanded: boolean): Node {
    const uri = file.toString();
    const folder = posix.dirname(vscode.workspace.asRelativePath(file));
    const look: Look = {
      label: posix.basename(file.path),
      description: folder === '.' ? undefined : folder,
      tooltip: file.fsPath,
      icon: 'file-code',
      expanded,
      context: 'spec',
      click: ['vscode.open', file],
      target: { uri },
    };
    return new Node(undefined, uri, look, async (parent) => {
      const { value = [], problem } = await this.store.loadsOf(uri);
      // A spec that is being written may have two loads of one name.
      const loads = [...new Map(value.map((load) => [load.name, load])).values()];
      return [
        ...loads.map((load) => this.loadNode(parent, uri, load)),
        ...(problem ? [problemNode(parent, problem)] : []),
      ];
    });
  }

  private loadNode(parent: Node, uri: string, load: LoadOverview): Node {
    const { name, latest, runs, pending } = load;
    const target = { uri, load: name };
    const preview = this.store.previewOf(uri, load);
    const hasFailed = failureOf(latest) !== undefined;
    const look: Look = {
      label: name,
      description: totalsOf(load),
      icon: hasFailed ? 'error' : 'table',
      colour: hasFailed ? 'error' : undefined,
      expanded: true,
      context: 'load',
      click: ['loadspec.openClause', uri, name],
      target,
    };
    // Under another id: the view would leave a line closed that it first knew with no children.
    if (!latest && !preview) return new Node(parent, `new ${name}`, look);
    return new Node(parent, `load ${name}`, look, (node) => [
      ...(preview ? [previewNode(node, target, preview)] : []),
      ...(latest ? runNodes(node, target, latest) : []),
      ...(runs > 1 ? [this.earlierRunsNode(node, target, runs - 1)] : []),
      ...pending.map((count) => ruleNode(node, target, count, (rule) => this.pendingRows(rule, target, count))),
    ]);
  }

  private earlierRunsNode(parent: Node, target: Required<Target>, runs: number): Node {
    const look: Look = { label: 'Earlier runs', description: figure(runs), icon: 'history' };
    return new Node(parent, 'earlier', look, (node) =>
      this.page(node, runs, async (limit) => {
        const { value = [], problem } = await this.store.runsOf(target.uri, target.load, limit + 1);
        return { value: value.slice(1).map((run) => earlierRunNode(node, target, run)), problem };
      }),
    );
  }

  private pendingRows(parent: Node, { uri, load }: Required<Target>, { rule, rows }: RuleCount): Promise<Node[]> {
    return this.page(parent, rows, async (limit) => {
      const { value = [], problem } = await this.store.trappedRows(uri, { load, rule, offset: 0, limit });
      return { value: rowNodes(parent, value), problem };
    });
  }

  /** As many of `rows` lines as have been asked for, and one that asks for more. */
  private async page(parent: Node, rows: number, read: (limit: number) => Promise<Reading<Node[]>>): Promise<Node[]> {
    const limit = this.limits.get(parent.id) ?? PAGE_ROWS;
    const { value: nodes = [], problem } = await read(limit);
    if (problem && nodes.length === 0) return [problemNode(parent, problem)];
    if (rows <= limit) return nodes;
    const look: Look = { label: 'Show more', description: `${figure(rows - limit)} left`, icon: 'ellipsis' };
    return [...nodes, new Node(parent, 'more', { ...look, click: ['loadspec.showMore', parent.id] })];
  }
}
