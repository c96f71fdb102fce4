import type { Span } from '../syntax/expression';
import { clausesOf, type LoadNode } from '../syntax/tree';
import type { LoweredLoad } from './lower';
import type { LoadPlan } from './plan';
import { namesInQuery, type Mention } from './query-names';

/** Each load reads the next, and the last reads the first at `at`. */
export interface Cycle {
  loads: string[];
  at: Span;
}

export type TableRead = Mention & { at: Span };

/** The load that fills a table: its own, its history, or the view of its trapped rows. */
export function ownerOf<Load>(table: string, loads: ReadonlyMap<string, Load>): Load | undefined {
  return loads.get(table) ?? loads.get(table.replace(/_(history|trapped)$/, ''));
}

export function tablesReadBy(load: LoadNode): TableRead[] {
  return clausesOf(load, 'from', 'keys from', 'link').flatMap((clause): TableRead[] => {
    const { table, query } = clause.kind === 'link' ? { table: clause.table, query: undefined } : clause.source;
    if (query) return namesInQuery(query.value).map((mention) => ({ ...mention, at: query }));
    return table ? [{ name: table.text.toLowerCase(), certain: true, at: table }] : [];
  });
}

/** Fills in each plan's `dependsOn`, and puts every load after those that it reads. */
export function orderLoads(loads: LoweredLoad[]): { ordered: LoadPlan[]; cycles: Cycle[] } {
  const reads = dependenciesOf(loads);
  const ordered = new Set<LoadPlan>();
  const cycles: Cycle[] = [];
  // The loads being visited, each with the reads still to follow. A stack, as a chain of loads has no longest length.
  const path = new Map<LoadPlan, Iterator<[LoadPlan, Span], undefined>>();
  const stack: LoadPlan[] = [];
  const enter = (load: LoadPlan): void => {
    path.set(load, (reads.get(load) ?? new Map<LoadPlan, Span>()).entries());
    stack.push(load);
  };

  for (const { plan } of loads) {
    plan.dependsOn = [...(reads.get(plan)?.keys() ?? [])].map(({ name }) => name);
    if (!ordered.has(plan)) enter(plan);
    for (let load = stack.at(-1); load; load = stack.at(-1)) {
      const [other, at] = path.get(load)?.next().value ?? [];
      if (!other || !at) {
        ordered.add(load);
        path.delete(load);
        stack.pop();
      } else if (path.has(other)) {
        cycles.push({ loads: stack.slice(stack.indexOf(other)).map(({ name }) => name), at });
      } else if (!ordered.has(other)) {
        enter(other);
      }
    }
  }
  return { ordered: [...ordered], cycles };
}

/** For each load, the loads that it reads, and where it first does. */
type Dependencies = Map<LoadPlan, Map<LoadPlan, Span>>;

function dependenciesOf(loads: LoweredLoad[]): Dependencies {
  const byName = new Map(loads.toReversed().map(({ plan }) => [plan.name, plan]));
  const dependencies: Dependencies = new Map(loads.map(({ plan }) => [plan, new Map<LoadPlan, Span>()]));
  const reads = loads.flatMap(({ node, plan }) => tablesReadBy(node).map((read) => ({ ...read, plan })));
  // A name that may be only a column's must not make a cycle, so such names come last.
  for (const { plan, name, certain, at } of reads.sort((a, b) => Number(b.certain) - Number(a.certain))) {
    const other = ownerOf(name, byName);
    const known = dependencies.get(plan);
    if (other && !known?.has(other) && (certain || !reaches(other, plan, dependencies))) known?.set(other, at);
  }
  return dependencies;
}

function reaches(from: LoadPlan, to: LoadPlan, dependencies: Dependencies): boolean {
  const found = new Set([from]);
  for (const load of found) for (const next of dependencies.get(load)?.keys() ?? []) found.add(next);
  return found.has(to);
}
