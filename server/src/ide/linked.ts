import { lower } from '../analysis/compile';
import { linkNamedBy } from '../analysis/links';
import type { Link } from '../analysis/plan';
import type { LoadScope } from '../analysis/scope';
import { Tables } from '../analysis/tables';
import type { SourceSchema } from '../protocol';
import type { Expectation } from '../syntax/cursor';
import { descendantsOf, type Name } from '../syntax/expression';
import { clausesOf, expressionsOf } from '../syntax/tree';
import type { Completion } from './completion';

// What completion needs of links and of the spec's other loads.

const LINK_FUNCTIONS: [name: string, parameter: string, summary: string][] = [
  ['exists', 'link', 'Whether a linked row exists.'],
  ['count', 'link', 'How many linked rows there are; of `link.column`, how many have a value.'],
  ['sum', 'link.column', 'The total over the linked rows; 0 where there are none.'],
  ['min', 'link.column', 'The lowest value among the linked rows.'],
  ['max', 'link.column', 'The highest value among the linked rows.'],
  ['avg', 'link.column', 'The mean over the linked rows.'],
];

export const LINK_FUNCTION_COMPLETIONS = LINK_FUNCTIONS.map(([label, parameter, documentation]): Completion => ({
  kind: 'function',
  label,
  detail: `(${parameter})`,
  documentation,
  snippet: `${label}($1)`,
}));

/** The rest of a long spec is parsed only where the load at the cursor reads a table, or is about to. */
export function tablesFor(text: string, { load }: Expectation, schemas?: ReadonlyMap<string, SourceSchema>): Tables {
  const readsTable =
    load && clausesOf(load, 'from', 'keys from', 'link').some((each) => each.kind === 'link' || each.source.table);
  const { loads, plan } = lower(readsTable ? text : '');
  return new Tables(loads, plan.loads, schemas);
}

/** The tables that a load can read: none of its own, and none that is filled from it. */
export function readableTables({ plan, tables }: LoadScope): string[] {
  const barred = new Set([plan.name]);
  // In the order of their dependencies, so one pass finds them all.
  for (const name of tables.names) {
    if (tables.loadCalled(name)?.plan.dependsOn.some((other) => barred.has(other))) barred.add(name);
  }
  return tables.names.filter((name) => !barred.has(tables.loadCalled(name) ? name : name.replace(/_history$/, '')));
}

/** The name before the dot that the cursor follows. */
export function qualifierAt({ statement, at }: Expectation): Name | undefined {
  for (const node of expressionsOf(statement).flatMap(descendantsOf)) {
    if (node.kind === 'reference' && node.name.start === at) return node.qualifier;
  }
  return undefined;
}

/** Whether the cursor is all that `exists(…)` or `count(…)` holds. */
export function wantsLink({ statement, at }: Expectation): boolean {
  return expressionsOf(statement)
    .flatMap(descendantsOf)
    .some((node) => linkNamedBy(node)?.start === at);
}

export function linkCompletion({ name, table }: Link, ending: '' | '.'): Completion {
  return { kind: 'qualifier', label: name + ending, detail: `link to ${table}` };
}
