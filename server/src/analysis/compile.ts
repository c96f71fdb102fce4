import type { SourceSchema } from '../protocol';
import { parse } from '../syntax/parse';
import type { SpecTree } from '../syntax/tree';
import { checkAggregates } from './checks/aggregates';
import { checkCalls } from './checks/calls';
import { checkClauses } from './checks/clauses';
import { checkColumnUses } from './checks/column-uses';
import { checkConnections } from './checks/connections';
import { checkCycle } from './checks/cycles';
import { checkDeclarations } from './checks/declarations';
import { checkFileOptions } from './checks/file-options';
import { checkFormats } from './checks/formats';
import { checkGroups } from './checks/groups';
import { checkHistory } from './checks/history';
import { checkLinkUses } from './checks/link-uses';
import { checkLinks } from './checks/links';
import { checkPaths } from './checks/paths';
import { checkRules } from './checks/rules';
import { checkSpec } from './checks/spec';
import { checkStrategy } from './checks/strategy';
import { checkSyntax } from './checks/syntax';
import { checkTargets } from './checks/targets';
import { checkTypes } from './checks/types';
import { checkUpstream } from './checks/upstream';
import { checkWatermark } from './checks/watermark';
import { lowerConnection } from './connections';
import type { Diagnostic } from './diagnostic';
import { lowerLoad, type LoweredLoad } from './lower';
import { orderLoads, type Cycle } from './order';
import type { SpecPlan } from './plan';
import type { LoadScope } from './scope';
import { Tables } from './tables';

export type { Diagnostic };

export interface LoweredSpec {
  text: string;
  tree: SpecTree;
  /** A best effort where there are errors: good for describing sources, never for a run. */
  plan: SpecPlan;
  /** Each load of the tree with its plan, also the ones that have no name yet. */
  loads: LoweredLoad[];
  cycles: Cycle[];
}

export interface Compilation extends LoweredSpec {
  /** In the order of the text. */
  diagnostics: Diagnostic[];
}

const LOAD_CHECKS: ((load: LoadScope) => Iterable<Diagnostic>)[] = [
  checkClauses,
  checkStrategy,
  checkPaths,
  checkFileOptions,
  checkUpstream,
  checkWatermark,
  checkDeclarations,
  checkTypes,
  checkFormats,
  checkColumnUses,
  checkCalls,
  checkRules,
  checkLinks,
  checkLinkUses,
  checkAggregates,
  checkHistory,
  checkGroups,
];

/** `schemas` are by load name. A load without one has its column names taken on trust. */
export function compile(text: string, schemas?: ReadonlyMap<string, SourceSchema>): Compilation {
  const spec = lower(text);
  return { ...spec, diagnostics: check(spec, schemas) };
}

/** The first half of `compile`, for a caller that needs the plan to find the schemas. */
export function lower(text: string): LoweredSpec {
  const tree = parse(text);
  const connections = tree.connections.map(lowerConnection);
  const loads = tree.loads.map((node) => ({ node, plan: lowerLoad(node, text, connections) }));
  const named = loads.filter(({ plan }) => plan.name !== '');
  const { ordered, cycles } = orderLoads(named);
  return {
    text,
    tree,
    loads,
    cycles,
    plan: {
      warehouse: tree.warehouses[0]?.path?.value,
      reviewIn: tree.reviewFolders[0]?.path?.value,
      connections,
      loads: ordered,
    },
  };
}

export function check(spec: LoweredSpec, schemas?: ReadonlyMap<string, SourceSchema>): Diagnostic[] {
  const { text, tree, loads, plan, cycles } = spec;
  const tables = new Tables(loads, plan.loads, schemas);
  const scopes = loads.map((load) => tables.scopeOf(load));
  const ofLoads = scopes.flatMap((scope) => LOAD_CHECKS.flatMap((checkLoad) => [...checkLoad(scope)]));
  const ofSpec = [...checkSpec(tree), ...checkConnections(tree), ...checkTargets(spec), ...cycles.map(checkCycle)];
  return [...checkSyntax(tree, text), ...ofSpec, ...ofLoads].sort((a, b) => a.start - b.start);
}
