import type { LoweredSpec } from '../analysis/compile';
import type { LoadScope } from '../analysis/scope';
import { Tables } from '../analysis/tables';
import type { SourceSchema } from '../protocol';
import { type Name, referencesIn, type Span } from '../syntax/expression';
import { type Clause, expressionsOf, targetsOf } from '../syntax/tree';
import type { Catalogs } from './catalogs';
import type { Samples } from './sampled';

/** A spec with all that is known of its data. */
export interface Knowledge {
  spec: LoweredSpec;
  schemas: ReadonlyMap<string, SourceSchema>;
  samples: Samples;
  catalogs?: Catalogs;
}

/** A column's name in a clause. For a column of a linked table, `qualifier` is the link. */
export interface Mention {
  name: Name;
  qualifier?: Name;
}

export function touches({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

export function loadAt({ spec, schemas }: Knowledge, offset: number): LoadScope | undefined {
  const load = spec.loads.find(({ node }) => touches(node, offset));
  return load && new Tables(spec.loads, spec.plan.loads, schemas).scopeOf(load);
}

export function mentionAt({ node }: LoadScope, offset: number): Mention | undefined {
  return node.clauses
    .filter((clause) => touches(clause, offset))
    .flatMap(mentionsIn)
    .find(({ name }) => touches(name, offset));
}

function mentionsIn(clause: Clause): Mention[] {
  const mentions: Mention[] = [
    ...targetsOf(clause).map((name) => ({ name })),
    ...expressionsOf(clause).flatMap(referencesIn),
  ];
  if (clause.kind === 'computed' && clause.name) mentions.push({ name: clause.name });
  if (clause.kind === 'link')
    mentions.push(...clause.on.flatMap(({ other }) => (other ? { name: other, qualifier: clause.name } : [])));
  return mentions;
}
