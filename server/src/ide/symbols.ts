import type { Span } from '../syntax/expression';
import type { Clause, SpecTree } from '../syntax/tree';

export interface SpecSymbol extends Span {
  kind: 'connection' | 'load' | 'link' | 'column' | 'computed' | 'fix' | 'rule';
  name: string;
  nameSpan: Span;
  detail: string;
  children: SpecSymbol[];
}

/** The connections without their addresses, and the loads, each with its clauses that have a name. */
export function symbolsOf(text: string, { connections, loads }: SpecTree): SpecSymbol[] {
  const ofConnections = connections.flatMap(({ name, product, start, end }): SpecSymbol[] => {
    if (!name?.text.trim()) return [];
    return [
      { kind: 'connection', name: name.text, nameSpan: name, detail: product?.value ?? '', start, end, children: [] },
    ];
  });
  const ofLoads = loads.flatMap(({ header: { name }, clauses, start, end }): SpecSymbol[] => {
    if (!name?.text.trim()) return [];
    const detail = clauses.find((clause) => clause.kind === 'strategy')?.strategy?.value ?? '';
    const children = clauses.flatMap((clause) => symbolOf(text, clause));
    return [{ kind: 'load', name: name.text, nameSpan: name, detail, start, end, children }];
  });
  return [...ofConnections, ...ofLoads].sort((a, b) => a.start - b.start);
}

function symbolOf(text: string, clause: Clause): SpecSymbol[] {
  const { kind, start, end } = clause;
  if (kind !== 'link' && kind !== 'column' && kind !== 'computed' && kind !== 'fix' && kind !== 'rule') return [];
  const name = clause.kind === 'fix' ? clause.column : clause.name;
  if (!name?.text.trim()) return [];
  const rest = text.slice(name.end, end).replace(/\s+/g, ' ').trim();
  const detail = clause.kind === 'rule' ? clause.action : kind === 'fix' ? 'fix' : rest;
  return [{ kind, name: name.text, nameSpan: name, detail, start, end, children: [] }];
}
