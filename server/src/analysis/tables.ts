import type { SourceSchema } from '../protocol';
import { expressionsOf, targetsOf } from '../syntax/tree';
import { columnsIn } from './links';
import type { LoweredLoad } from './lower';
import { looseName } from './names';
import type { LoadPlan } from './plan';
import { LoadScope, type Table, type TableColumn } from './scope';

export const HISTORY_COLUMNS = ['valid_from', 'valid_to'];

/** What a spec tells of the tables that its loads fill. */
export class Tables {
  private readonly loads = new Map<string, LoadScope>();
  private readonly scopes = new Map<LoadPlan, LoadScope>();
  private readonly described = new Map<string, Table>();

  /** `ordered` has each load after the one whose columns it takes. */
  constructor(
    loads: LoweredLoad[],
    ordered: LoadPlan[],
    private readonly schemas?: ReadonlyMap<string, SourceSchema>,
  ) {
    const byPlan = new Map(loads.map((load) => [load.plan, load]));
    for (const load of ordered.flatMap((plan) => byPlan.get(plan) ?? [])) {
      const scope = this.scopeOf(load);
      this.scopes.set(load.plan, scope);
      if (!this.loads.has(load.plan.name)) this.loads.set(load.plan.name, scope);
    }
  }

  /** The tables of the loads, and their histories. */
  get names(): string[] {
    return [...this.loads].flatMap(([name, { plan }]) => (plan.keepsHistory ? [name, `${name}_history`] : name));
  }

  scopeOf({ node, plan }: LoweredLoad): LoadScope {
    return this.scopes.get(plan) ?? new LoadScope(node, plan, this, this.schemas?.get(plan.name));
  }

  loadCalled(name: string): LoadScope | undefined {
    return this.loads.get(name);
  }

  /** Nothing for a table that no load of the spec describes: its columns are taken on trust. */
  find(name: string): Table | undefined {
    const table = this.described.get(name) ?? this.describe(name);
    if (table) this.described.set(name, table);
    return table;
  }

  private describe(name: string): Table | undefined {
    const own = this.loads.get(name);
    if (own) return tableOf(own);
    const owner = this.loads.get(name.replace(/_history$/, ''));
    if (!owner?.plan.keepsHistory) return undefined;
    const table = tableOf(owner);
    const columns = [...table.columns, ...HISTORY_COLUMNS.map((column) => ({ name: column }))];
    return { ...table, name, columns, key: [...table.key, 'valid_from'] };
  }
}

export function tableOf(load: LoadScope): Table {
  const { plan, sourceNames, schema } = load;
  const named = namedBy(load);
  const isNamed = new Set(named.map(looseName));
  const keyed = [...plan.key.map(({ column }) => column), plan.date];
  const columns: TableColumn[] = load.columns.filter(({ kind, name }) => {
    if (kind === 'source') return !plan.ignore.others || isNamed.has(looseName(name));
    return kind === 'computed' || (kind === 'file' && keyed.includes(name));
  });
  // With no header to go by, a column that the load names is one that it has.
  if (!sourceNames) columns.push(...named.filter((name) => !load.find(name)).map((name) => ({ name })));
  return {
    name: plan.name,
    columns,
    complete: sourceNames !== undefined,
    open: schema.open,
    fetched: schema.fetched,
    key: plan.key.map(({ column }) => load.identify(column)),
  };
}

function namedBy(load: LoadScope): string[] {
  const { node } = load;
  const read = node.clauses.flatMap(expressionsOf).flatMap(columnsIn);
  const own = read.filter(({ qualifier }) => !qualifier || !load.link(qualifier)).map(({ name }) => name);
  return [...new Set([...node.clauses.flatMap(targetsOf), ...own].map(({ text }) => load.identify(text)))];
}
