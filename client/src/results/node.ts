import * as vscode from 'vscode';
import type { Target } from '../../../server/src/editor-protocol';
import { oneLine, visible } from '../wording';

export interface Look {
  label: string;
  description?: string;
  /** Plain text: a string is never read as Markdown. */
  tooltip?: string;
  icon?: string;
  colour?: 'error' | 'warning' | 'passed';
  expanded?: boolean;
  /** What menus in package.json know it by. */
  context?: 'spec' | 'load' | 'rule' | 'preview' | 'run';
  click?: [command: string, ...args: unknown[]];
  /** What a command started from it works on. */
  target?: Target & { rule?: string; run?: number };
}

const COLOURS = { error: 'list.errorForeground', warning: 'list.warningForeground', passed: 'testing.iconPassed' };

type Children = (parent: Node) => Node[] | Promise<Node[]>;

/** A line of the view. Its id comes from its place, so it stays expanded through a refresh. */
export class Node extends vscode.TreeItem {
  declare readonly id: string;
  readonly target: Target | undefined;

  constructor(
    readonly parent: Node | undefined,
    readonly key: string,
    { label, description, tooltip, icon, colour, expanded, context, click, target }: Look,
    private readonly makeChildren?: Children,
  ) {
    const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    super(oneLine(label), makeChildren ? (expanded ? Expanded : Collapsed) : None);
    this.id = `${parent?.id ?? ''}/${encodeURIComponent(key.toWellFormed())}`;
    this.description = description && oneLine(description);
    this.tooltip = visible(tooltip ?? [label, description].filter(Boolean).join('\n'));
    this.iconPath = icon && new vscode.ThemeIcon(icon, colour && new vscode.ThemeColor(COLOURS[colour]));
    this.contextValue = context;
    this.command = click && { title: label, command: click[0], arguments: click.slice(1) };
    this.target = target;
  }

  async children(): Promise<Node[]> {
    return (await this.makeChildren?.(this)) ?? [];
  }
}

export function problemNode(parent: Node, message: string): Node {
  return new Node(parent, 'problem', {
    label: 'Not up to date',
    description: message,
    icon: 'warning',
    colour: 'warning',
  });
}
