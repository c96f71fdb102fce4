import type { SourceSchema } from '../protocol';
import type { Name } from '../syntax/expression';
import { clausesOf, type LoadNode } from '../syntax/tree';
import { columnName, NameIndex } from './names';
import type { Link, LoadPlan } from './plan';
import type { Tables } from './tables';

export const FILE_COLUMNS = ['file_name', 'file_date'];
export const QUALIFIERS = ['source', 'raw'];

export type Column = { name: string; type?: string } & (
  | { kind: 'source'; header?: string }
  | { kind: 'ignored' }
  /** Steps that start before `from` cannot read it yet. */
  | { kind: 'computed'; from: number }
  | { kind: 'file' }
);

export interface TableColumn {
  name: string;
  type?: string;
}

/** A table that a load of the spec fills. Unless it is `complete`, it may have more columns than these. */
export interface Table {
  name: string;
  columns: TableColumn[];
  complete: boolean;
  /** As in `SourceSchema`. */
  open?: boolean;
  fetched?: boolean;
  key: string[];
}

/** One load with all that is known about it: what every check, and completion, works on. */
export class LoadScope {
  /** The names of the source's columns; absent where its files were not read. */
  readonly sourceNames: string[] | undefined;
  readonly schema: SourceSchema;
  /** The table that it reads in place of files, where the spec describes that. */
  readonly upstream: Table | undefined;
  private readonly byName = new Map<string, Column>();
  private readonly names = new NameIndex();

  constructor(
    readonly node: LoadNode,
    readonly plan: LoadPlan,
    readonly tables: Tables,
    ofSource: SourceSchema = {},
  ) {
    this.upstream = plan.upstream?.kind === 'table' ? tables.find(plan.upstream.table) : undefined;
    const handedOn = this.upstream?.columns.map(({ name }) => ({ name, header: name }));
    const { complete, open, fetched } = this.upstream ?? {};
    const ofTable = complete ? { columns: handedOn, open, fetched } : {};
    const isInWarehouse = plan.upstream && plan.upstream.kind !== 'database';
    const schema: SourceSchema = (this.schema = isInWarehouse ? ofTable : ofSource);
    this.sourceNames = schema.columns?.map(({ name }) => name);
    const ofHeaders = new NameIndex(this.sourceNames);
    const inSource = (name: string): string | undefined => ofHeaders.match(name);
    const add = (column: Column, replaces?: string): void => {
      if (replaces !== undefined && this.byName.delete(replaces)) this.names.remove(replaces);
      if (!this.byName.has(column.name)) this.names.add(column.name);
      this.byName.set(column.name, column);
    };

    // Each of these takes a name from the ones above it.
    for (const name of FILE_COLUMNS) add({ kind: 'file', name });
    for (const { name, header } of schema.columns ?? handedOn ?? []) add({ kind: 'source', name, header });
    for (const { column, optional } of plan.key)
      if (optional && !this.find(column)) add({ kind: 'source', name: column });
    for (const { name, type, headers } of plan.columns) {
      add({ kind: 'source', name, type }, [name, ...headers].map(inSource).find(Boolean));
    }
    for (const name of plan.ignore.columns) add({ kind: 'ignored', name }, inSource(name));
    const computed = new Map(
      plan.steps.toReversed().flatMap((step) => (step.kind === 'computed' ? [[step.column, step]] : [])),
    );
    for (const { name, end } of clausesOf(node, 'computed')) {
      const step = name && computed.get(columnName(name.text));
      if (step && this.byName.get(step.column)?.kind !== 'computed')
        add({ kind: 'computed', name: step.column, type: step.type, from: end });
    }
  }

  get columns(): Column[] {
    return [...this.byName.values()];
  }

  find(name: string): Column | undefined {
    const known = this.names.match(name);
    return known === undefined ? undefined : this.byName.get(known);
  }

  link(name: Name): Link | undefined {
    const wanted = name.text.toLowerCase();
    return QUALIFIERS.includes(wanted) ? undefined : this.plan.links.find((link) => link.name === wanted);
  }

  /** One spelling for all the ways to write a column's name. */
  identify(name: string): string {
    return this.find(name)?.name ?? columnName(name);
  }
}
