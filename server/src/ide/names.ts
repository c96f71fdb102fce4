import type { LoweredSpec } from '../analysis/compile';
import { columnsIn, qualifiersIn } from '../analysis/links';
import { columnName, looseName, matchName } from '../analysis/names';
import { QUALIFIERS, type LoadScope } from '../analysis/scope';
import { HISTORY_COLUMNS, Tables } from '../analysis/tables';
import type { SourceSchema } from '../protocol';
import type { Name, Span } from '../syntax/expression';
import { clausesOf, expressionsOf, remoteOf, targetsOf, type Clause } from '../syntax/tree';
import { tablesInQuery } from './query-tables';

/** What a name stands for. A column that is handed on from load to load belongs to the one that brought it in. */
export interface Entity {
  kind: 'connection' | 'load' | 'link' | 'rule' | 'column';
  name: string;
  /** Absent for a connection, for a table that no load of the spec fills, and for its columns. */
  load?: LoadScope;
}

export interface Occurrence extends Span {
  entity: Entity;
  declares?: boolean;
  /** Where the name is not simply written as a name: in a query's text, or as `from "…"`. */
  form?: 'query' | 'header';
  /** Whether it is followed by `_history`. */
  isHistory?: boolean;
  /** In `on a`, one name is a column on either side of the link. */
  side?: 'own' | 'other';
}

/** Every name in a spec, with what it stands for. */
export class Names {
  /** In the order of the text. */
  readonly occurrences: Occurrence[];
  readonly scopes: LoadScope[];
  private readonly tables: Tables;

  constructor(
    readonly spec: LoweredSpec,
    readonly schemas?: ReadonlyMap<string, SourceSchema>,
  ) {
    this.tables = new Tables(spec.loads, spec.plan.loads, schemas);
    this.scopes = spec.loads.map((load) => this.tables.scopeOf(load));
    const connections = spec.tree.connections.flatMap(({ name }) =>
      name ? { ...connectionAt(name), declares: true } : [],
    );
    this.occurrences = [...connections, ...this.scopes.flatMap((load) => [...this.inLoad(load)])].sort(
      (a, b) => a.start - b.start,
    );
  }

  /** Two for `on a`, the own side first. */
  at(offset: number): Occurrence[] {
    return this.occurrences.filter(({ start, end }) => start <= offset && offset <= end);
  }

  of(entity: Entity): Occurrence[] {
    return this.occurrences.filter((occurrence) => isSame(occurrence.entity, entity));
  }

  /** A column that no clause declares is defined by the source that brings it. */
  definitionOf(entity: Entity): Span | undefined {
    const { load, kind } = entity;
    const declaration = this.of(entity).find(({ declares }) => declares);
    return declaration ?? (load && kind === 'column' ? clausesOf(load.node, 'from')[0] : undefined);
  }

  /** The column that a name means in a load. */
  column(first: LoadScope, written: string): Entity {
    let load = first;
    const seen = new Set([load]);
    for (let above; (above = this.handerOf(load, written)) && !seen.has(above); seen.add(load)) load = above;
    return { kind: 'column', name: load.identify(written), load };
  }

  /** The load whose table gives this load the column. */
  private handerOf(load: LoadScope, written: string): LoadScope | undefined {
    const { upstream, plan } = load;
    if (!upstream || load.find(written)?.kind === 'computed') return undefined;
    const hasHeaders = plan.columns.some(({ name, headers }) => name === load.identify(written) && headers.length > 0);
    const handedOn = upstream.columns.map(({ name }) => name);
    if (hasHeaders && !matchName(written, handedOn)) return undefined;
    return this.fillerOf(upstream.name, written);
  }

  private fillerOf(table: string, column: string): LoadScope | undefined {
    const { entity, isHistory } = this.table(table);
    return isHistory && HISTORY_COLUMNS.includes(columnName(column)) ? undefined : entity.load;
  }

  private table(written: string): Pick<Occurrence, 'entity' | 'isHistory'> {
    const name = written.toLowerCase();
    const own = this.tables.loadCalled(name);
    const load = own ?? (this.tables.find(name) && this.tables.loadCalled(name.replace(/_history$/, '')));
    return { entity: { kind: 'load', name: load?.plan.name ?? name, load }, isHistory: !!load && !own };
  }

  private linkedColumn(table: string, column: string): Entity {
    const load = this.fillerOf(table, column);
    return load ? this.column(load, column) : { kind: 'column', name: `${table.toLowerCase()}.${columnName(column)}` };
  }

  private *inLoad(load: LoadScope): Iterable<Occurrence> {
    const { name } = load.node.header;
    if (name) yield { ...placeOf(name), entity: { kind: 'load', name: load.plan.name, load }, declares: true };
    for (const clause of load.node.clauses) {
      yield* this.inClause(load, clause);
      for (const expression of expressionsOf(clause)) {
        for (const link of qualifiersIn(expression).filter((qualifier) => load.link(qualifier)))
          yield { ...placeOf(link), entity: { kind: 'link', name: link.text.toLowerCase(), load } };
        for (const { qualifier, name } of columnsIn(expression)) {
          const link = qualifier && load.link(qualifier);
          if (link) yield { ...placeOf(name), entity: this.linkedColumn(link.table, name.text) };
          else if (!qualifier || QUALIFIERS.includes(qualifier.text.toLowerCase())) yield this.own(load, name);
        }
      }
    }
  }

  /** The names that stand outside a clause's expressions. */
  private *inClause(load: LoadScope, clause: Clause): Iterable<Occurrence> {
    if ((clause.kind === 'rule' || clause.kind === 'link') && clause.name) {
      const entity: Entity = { kind: clause.kind, name: clause.name.text.toLowerCase(), load };
      yield { ...placeOf(clause.name), entity, declares: true };
    }
    const remote = remoteOf(clause);
    if (remote) yield connectionAt(remote.connection);
    switch (clause.kind) {
      case 'from':
      case 'keys from': {
        const { table, query } = clause.source;
        for (const name of query ? tablesInQuery(this.spec.text, query) : [])
          yield { ...placeOf(name), ...this.table(name.text), form: 'query' };
        if (table) yield { ...placeOf(table), ...this.table(table.text) };
        return;
      }
      case 'link':
        if (clause.table) yield { ...placeOf(clause.table), ...this.table(clause.table.text) };
        for (const { own, other } of clause.on) {
          yield { ...this.own(load, own), side: own === other ? 'own' : undefined };
          if (!other || !clause.table) continue;
          const entity = this.linkedColumn(clause.table.text, other.text);
          yield { ...placeOf(other), entity, side: own === other ? 'other' : undefined };
        }
        return;
      case 'column':
      case 'computed': {
        if (!clause.name) return;
        const occurrence = this.own(load, clause.name);
        const declares = occurrence.entity.load === load;
        yield { ...occurrence, declares };
        if (!declares || !load.upstream || clause.kind !== 'column') return;
        for (const header of clause.options.flatMap((option) => (option.name === 'from' ? option.texts : [])))
          yield { ...placeOf(header), entity: this.linkedColumn(load.upstream.name, header.value), form: 'header' };
        return;
      }
      default:
        for (const name of clause.kind === 'ignore' ? clause.columns : targetsOf(clause)) yield this.own(load, name);
    }
  }

  private own(load: LoadScope, name: Name): Occurrence {
    return { ...placeOf(name), entity: this.column(load, name.text) };
  }
}

export function isSame(a: Entity, b: Entity): boolean {
  if (a.kind !== b.kind || a.load !== b.load) return false;
  if (a.name === b.name || a.kind !== 'column') return a.name === b.name;
  // With no declaration or header to go by, `ClaimId` and `claim_id` each keep their own spelling.
  return !a.load?.find(a.name) && looseName(a.name) === looseName(b.name);
}

function connectionAt(name: Name): Occurrence {
  return { ...placeOf(name), entity: { kind: 'connection', name: name.text.toLowerCase() } };
}

function placeOf({ start, end }: Span): Span {
  return { start, end };
}
