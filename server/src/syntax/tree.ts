import type { Expression, Name, Span, TypeName } from './expression';
import type {
  CONNECTION_KINDS,
  CONNECTION_OPTIONS,
  FILE_FORMATS,
  RULE_ACTIONS,
  STRATEGY_WORDS,
  TEXT_OPTIONS,
} from './keywords';

// The spec as written. A part that error recovery did not find is absent; nothing here is invented.

export interface Literal<Value> extends Span {
  value: Value;
}

export type FileOption = Span &
  (
    | { name: 'as'; format?: (typeof FILE_FORMATS)[number] }
    | { name: (typeof TEXT_OPTIONS)[number]; text?: Literal<string> }
    | { name: 'null' | 'except'; texts: Literal<string>[] }
    | { name: 'header'; line?: Literal<number | 'none'> }
    | { name: 'footer'; lines?: Literal<number> }
    | { name: 'ragged' }
  );

/** A table or a query behind a connection. */
export interface RemoteNode extends Span {
  connection: Name;
  /** The parts of its name; none for a query. */
  table: Name[];
  query?: Literal<string>;
}

export interface SourceNode {
  scope?: Literal<'each' | 'all'>;
  /** At most one of `path`, `table`, `query` and `remote` is there. */
  path?: Literal<string>;
  table?: Name;
  query?: Literal<string>;
  remote?: RemoteNode;
  options: FileOption[];
}

export interface ConnectionBody {
  kind: 'connection';
  name?: Name;
  product?: Literal<(typeof CONNECTION_KINDS)[number]>;
  /** At most one of `variable` and `address` is there. */
  variable?: Literal<string>;
  address?: Literal<string>;
  options: (Span & { name: (typeof CONNECTION_OPTIONS)[number]; text?: Literal<string> })[];
}

export type ColumnOption = Span &
  ({ name: 'required' | 'optional' | 'untracked' } | { name: 'format' | 'from'; texts: Literal<string>[] });

/** In `on a`, both sides are the same node. */
export interface LinkPair {
  own: Name;
  other?: Name;
}

export interface Duration {
  amount?: Literal<number>;
  unit?: Name;
}

export type ClauseBody =
  | { kind: 'from'; source: SourceNode }
  | { kind: 'keys from'; source: SourceNode }
  | { kind: 'strategy'; strategy?: Literal<(typeof STRATEGY_WORDS)[number]>; by: Expression[] }
  | { kind: 'key'; parts: { name: Name; optional: boolean }[] }
  | { kind: 'date'; column?: Name; lookback?: Span & Duration }
  | { kind: 'link'; name?: Name; table?: Name; on: LinkPair[] }
  | { kind: 'column'; name?: Name; type?: TypeName; options: ColumnOption[] }
  | { kind: 'computed'; name?: Name; type?: TypeName; value: Expression }
  | { kind: 'ignore'; columns: Name[]; others: boolean }
  | { kind: 'fix'; column?: Name; value: Expression; when?: Expression }
  | { kind: 'rule'; action: (typeof RULE_ACTIONS)[number]; name?: Name; when: Expression; message?: Literal<string> }
  | { kind: 'delete when'; when: Expression }
  | { kind: 'duplicates'; keep?: 'first' | 'last' }
  | { kind: 'limit'; guard?: 'deletes' | 'trapped'; percent?: Literal<number> }
  | ({ kind: 'limit age' } & Duration)
  | { kind: 'keep history' }
  | { kind: 'reconcile'; by: Expression[]; sums: Name[] }
  | { kind: 'backfill'; column?: Name; every?: Name }
  | { kind: 'publish'; path?: Literal<string>; remote?: RemoteNode };

export type StatementBody =
  | ClauseBody
  | ConnectionBody
  | { kind: 'warehouse'; path?: Literal<string> }
  | { kind: 'review in'; path?: Literal<string> }
  | { kind: 'load'; name?: Name }
  | { kind: 'end of load' }
  | { kind: 'unknown' };

/** One logical line. `keyword` is its first token; a `broken` one has a syntax error, and may lack parts. */
export type Statement = StatementBody & Span & { keyword: Span; broken: boolean };

export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;

export type Clause = StatementOf<ClauseBody['kind'] | 'unknown'>;

/** It ends after its `}`; where that is missing, at the next load or the end of the text. */
export interface LoadNode extends Span {
  header: StatementOf<'load'>;
  clauses: Clause[];
  closed: boolean;
}

export interface SyntaxProblem extends Span {
  message: string;
  /** Where the text at fault is a word: the keywords that could stand in its place. */
  expected?: readonly string[];
}

export interface SpecTree {
  warehouses: StatementOf<'warehouse'>[];
  connections: StatementOf<'connection'>[];
  reviewFolders: StatementOf<'review in'>[];
  loads: LoadNode[];
  comments: Span[];
  problems: SyntaxProblem[];
}

export function clausesOf<Kind extends Clause['kind']>(load: LoadNode, ...kinds: Kind[]): StatementOf<Kind>[] {
  return load.clauses.filter((clause): clause is Clause & StatementOf<Kind> =>
    (kinds as string[]).includes(clause.kind),
  );
}

/** What a clause reads or writes through a connection. */
export function remoteOf(clause: StatementBody): RemoteNode | undefined {
  if (clause.kind === 'publish') return clause.remote;
  return clause.kind === 'from' || clause.kind === 'keys from' ? clause.source.remote : undefined;
}

/** The load's own columns that a clause names outside its expressions. */
export function targetsOf(clause: StatementBody): Name[] {
  switch (clause.kind) {
    case 'key':
      return clause.parts.map(({ name }) => name);
    case 'date':
    case 'fix':
    case 'backfill':
      return clause.column ? [clause.column] : [];
    case 'column':
      return clause.name ? [clause.name] : [];
    case 'link':
      return clause.on.map(({ own }) => own);
    case 'reconcile':
      return clause.sums;
    default:
      return [];
  }
}

export function expressionsOf(clause: StatementBody): Expression[] {
  switch (clause.kind) {
    case 'strategy':
    case 'reconcile':
      return clause.by;
    case 'computed':
      return [clause.value];
    case 'fix':
      return clause.when ? [clause.value, clause.when] : [clause.value];
    case 'rule':
    case 'delete when':
      return [clause.when];
    default:
      return [];
  }
}
