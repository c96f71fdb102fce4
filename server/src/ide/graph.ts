import { ownerOf, tablesReadBy } from '../analysis/order';
import type { GraphEdge, GraphNode, SpecGraph } from '../editor-protocol';
import type { Span } from '../syntax/expression';
import { hasPassword } from '../syntax/secrets';
import { clausesOf, type LoadNode, type RemoteNode, type SpecTree, type StatementOf } from '../syntax/tree';

type Reading = StatementOf<'from' | 'keys from' | 'link'>;

/** What reads what, and where it is published. It takes the spec as written, so a half-written one gives the part that is there. */
export function graphOf(tree: SpecTree): SpecGraph<Span> {
  const loads = new Map<string, LoadNode>();
  for (const load of tree.loads) if (nameOf(load) && !loads.has(nameOf(load))) loads.set(nameOf(load), load);
  const nodes = new Map([...loads.values()].map(loadNode).map((node) => [node.id, node]));
  const edges: GraphEdge<Span>[] = [];

  for (const load of loads.values()) {
    const to = loadNode(load).id;
    for (const clause of clausesOf(load, 'from', 'keys from', 'link')) {
      const origins = new Map(originsOf(load, clause, loads).map((origin) => [origin.id, origin]));
      for (const [from, origin] of origins) {
        if (!nodes.has(from)) nodes.set(from, origin);
        edges.push({ from, to, kind: clause.kind, label: labelOf(clause), at: clause });
      }
    }
    for (const clause of clausesOf(load, 'publish')) {
      const name = clause.remote ? remoteName(clause.remote) : clause.path && shownPath(clause.path.value);
      if (name === undefined) continue;
      const id = `target ${name}`;
      if (!nodes.has(id)) nodes.set(id, { id, kind: 'target', name, at: clause });
      edges.push({ from: to, to: id, kind: 'publish', label: 'publish', at: clause });
    }
  }
  return { nodes: [...nodes.values()], edges };
}

function originsOf(load: LoadNode, clause: Reading, loads: Map<string, LoadNode>): GraphNode<Span>[] {
  const { path, remote } = clause.kind === 'link' ? { path: undefined, remote: undefined } : clause.source;
  if (path) return [{ id: `files ${shownPath(path.value)}`, kind: 'files', name: shownPath(path.value), at: clause }];
  if (remote) return [{ id: `database ${remoteName(remote)}`, kind: 'database', name: remoteName(remote), at: clause }];
  return tablesReadBy({ ...load, clauses: [clause] }).flatMap(({ name, certain }) => {
    const owner = ownerOf(name, loads);
    // In a query, a name that is not certain may be only a column's.
    if (owner) return certain || owner !== load ? [loadNode(owner)] : [];
    return certain ? [{ id: `table ${name}`, kind: 'table', name, at: clause }] : [];
  });
}

function remoteName({ connection, table }: RemoteNode): string {
  return [connection.text.toLowerCase(), ...table.map(({ text }) => text)].join('.');
}

function shownPath(path: string): string {
  return hasPassword(path) ? 'an address with a password' : path;
}

function loadNode(load: LoadNode): GraphNode<Span> {
  const [clause] = clausesOf(load, 'strategy');
  const strategy = clause?.by.length ? 'replace by' : clause?.strategy?.value;
  return { id: `load ${nameOf(load)}`, kind: 'load', name: nameOf(load), strategy, at: load.header };
}

function labelOf(clause: Reading): string {
  if (clause.kind === 'link') return `link ${clause.name?.text ?? ''}`.trim();
  return (clause.source.remote ?? clause.source).query ? `${clause.kind} query` : clause.kind;
}

function nameOf({ header }: LoadNode): string {
  return header.name?.text.toLowerCase() ?? '';
}
