import { descendantsOf, type Expression, referencesIn, type Span } from '../syntax/expression';
import type { Clause } from '../syntax/tree';
import { lowerLoad, type LoweredLoad } from './lower';
import { looseName } from './names';
import type { LoadPlan } from './plan';

// A load that is being typed nearly always has a mistake. These find the part of it that can be tried on data.

/** With a mistake in one of these, nothing is sure about the rows. */
const VITAL: Clause['kind'][] = ['from', 'column', 'ignore', 'link'];

/** The load with `missing` for the expressions of its faulty steps and rules, and without its other faulty clauses. */
export function triablePlan({ node }: LoweredLoad, text: string, errors: Span[]): LoadPlan | undefined {
  const isFaulty = ({ start, end, broken }: Clause): boolean =>
    broken || errors.some((error) => start <= error.start && error.start <= end);
  if (node.clauses.some((clause) => VITAL.includes(clause.kind) && isFaulty(clause))) return undefined;
  const clauses = node.clauses.flatMap((clause): Clause[] => {
    if (!isFaulty(clause)) return [clause];
    const missing: Expression = { kind: 'missing', start: clause.start, end: clause.start };
    if (clause.kind === 'rule') return [{ ...clause, when: missing }];
    return clause.kind === 'fix' || clause.kind === 'computed' ? [{ ...clause, value: missing }] : [];
  });
  const plan = lowerLoad({ ...node, clauses }, text);
  return plan.name && (plan.source.path || plan.upstream?.kind === 'table') ? plan : undefined;
}

export interface SoundPlan {
  plan: LoadPlan;
  /** False where a `skip` or `delete when` was left out, which would have taken rows from the other rules. */
  hasAllRows: boolean;
  /** The columns whose fix or formula was left out, in their `looseName` form. */
  unsure: Set<string>;
}

/** Leaves out what holds a fault or reads a table that is not at hand, and all that depends on that. */
export function soundPlan(plan: LoadPlan, faults: Span[], hasTable: (table: string) => boolean): SoundPlan {
  const unsure = new Set<string>();
  const isSure = (column: string): boolean => !unsure.has(looseName(column));
  const isLost = (name: string): boolean =>
    plan.links.some(
      (link) => link.name === name.toLowerCase() && !(hasTable(link.table) && link.on.every(({ own }) => isSure(own))),
    );
  const isSound = (expression: Expression | undefined): boolean =>
    !expression ||
    (!descendantsOf(expression).some(({ kind }) => kind === 'missing') &&
      !faults.some(({ start, end }) => expression.start <= start && end <= expression.end) &&
      referencesIn(expression).every(({ qualifier, name }) => isSure(name.text) && !isLost((qualifier ?? name).text)));

  const steps = plan.steps.filter((step) => {
    const isKept = isSure(step.column) && isSound(step.value) && (step.kind === 'computed' || isSound(step.when));
    if (!isKept) unsure.add(looseName(step.column));
    return isKept;
  });
  const rules = plan.rules.filter(({ when }) => isSound(when));
  const deleteWhen = isSound(plan.deleteWhen) ? plan.deleteWhen : undefined;
  return {
    unsure,
    hasAllRows:
      deleteWhen === plan.deleteWhen && plan.rules.every((rule) => rule.action !== 'skip' || rules.includes(rule)),
    plan: {
      ...plan,
      steps,
      rules,
      deleteWhen,
      links: plan.links.filter(({ name }) => !isLost(name)),
      key: plan.key.every(({ column }) => isSure(column)) && isSure(plan.date ?? '') ? plan.key : [],
      date: isSure(plan.date ?? '') ? plan.date : undefined,
      replaceBy: plan.replaceBy.filter(isSound),
      reconcile: undefined,
      backfill: undefined,
      publish: undefined,
    },
  };
}
