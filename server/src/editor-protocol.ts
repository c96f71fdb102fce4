// What the extension and the language server say to each other beyond LSP. Types only: the client imports this file.

import type { Range } from 'vscode-languageserver';
import type {
  Corrections,
  DecisionReport,
  DecisionRequest,
  Draft,
  DraftRequest,
  LoadResults,
  Profile,
  ProfileRequest,
  Progress,
  ReconcileOptions,
  Reconciliation,
  RecordedRun,
  ReviewFilter,
  ReviewStatus,
  RunOptions,
  RunReport,
  SpecResults,
  TrappedRow,
  TrappedRowsQuery,
  Trial,
  UndoOptions,
  UndoReport,
} from './protocol';

export interface InitializationOptions {
  /** Until this is true the server reads no data and runs nothing. Editors that send no options are trusted. */
  trusted?: boolean;
  /** Whether the client has the commands of `LensCommand`. */
  lenses?: boolean;
  /** A folder for the tables of connections, so that they are still known after a restart. */
  storage?: string;
}

/** What a command works on. With no `load`, every load of the spec. */
export interface Target {
  uri: string;
  load?: string;
}

export interface ConnectionTarget {
  uri: string;
  connection: string;
}

/** Each takes a `Target`, and the last a `ConnectionTarget`. */
export type LensCommand =
  | 'loadspec.runLoad'
  | 'loadspec.runAll'
  | 'loadspec.preview'
  | 'loadspec.review'
  | 'loadspec.profile'
  | 'loadspec.testConnection';

export interface LoadLocation {
  name: string;
  /** Its first line. */
  range: Range;
}

export type Texts = (string | null)[];

export interface Sort {
  /** Of review items, also `_source`, `_problems`, `_status`, `_note` or `_decided_by`. */
  column: string;
  descending: boolean;
}

export interface Paging {
  offset: number;
  limit: number;
  sort?: Sort;
}

export interface Page<Row> {
  /** Of all pages. */
  total: number;
  rows: Row[];
}

export interface ItemsOrigin {
  load: string;
  /** The rows of the load's latest dry run, in place of those in the warehouse. */
  preview?: boolean;
}

/** How many items have this status and broke just these rules. */
export interface Tally {
  status: ReviewStatus;
  rules: string[];
  rows: number;
}

export interface ItemsOutline {
  /** The source's columns, in order. */
  columns: string[];
  tallies: Tally[];
}

export type ItemsQuery = ItemsOrigin & ReviewFilter & Paging;

export interface ReviewItem {
  id: string;
  status: ReviewStatus;
  rules: string[];
  problems: string;
  offending: string[];
  /** As they came, in the order of the outline's columns. */
  values: Texts;
  /** Of a line that could not be split into columns. */
  lineText: string | null;
  corrections: Corrections;
  /** Null where the load has none, or it could not be read. */
  key: Texts | null;
  note: string | null;
  decidedBy: string | null;
  occurrences: number;
  /** An absolute path. */
  file: string | null;
  line: number | null;
}

export type StoredRowQuery = ItemsOrigin & { key: Texts };

/** Null where the table has no row with that key. */
export type StoredRow = [column: string, text: string | null][] | null;

export interface TableName {
  schema: string;
  name: string;
}

export interface TableColumn {
  name: string;
  type: string;
}

export type TableQuery = Paging & { table: TableName; text?: string };

export interface LoadOverview extends LoadResults {
  /** Now. A row that broke several rules counts once. */
  pendingRows: number;
  /** How many runs it has had. */
  runs: number;
}

export type SpecOverview = Omit<SpecResults, 'loads'> & { loads: LoadOverview[] };

export interface RunOfLoad {
  load: string;
  run: number;
}

export type ChangeKind = 'inserted' | 'updated' | 'deleted';

export interface ChangesOutline {
  columns: TableColumn[];
  /** What old and new rows were paired by. Empty where the load has no key, or the run changed it. */
  key: string[];
  counts: Record<ChangeKind, number>;
  /** Why the run's changes cannot be shown. */
  absence: string | null;
}

/** It can also be sorted by `_change`. `text` is looked for in old and new values alike. */
export type ChangesQuery = RunOfLoad & Paging & { kind?: ChangeKind; text?: string };

/** The values are in the order of the outline's columns. */
export interface RowChange {
  kind: ChangeKind;
  before: Texts | null;
  after: Texts | null;
}

/** A `table` is one of the warehouse that no load of the spec fills. `at` is the clause that first names the node. */
export interface GraphNode<Place = Range> {
  id: string;
  kind: 'load' | 'files' | 'table' | 'database' | 'target';
  name: string;
  strategy?: string;
  at: Place;
}

/** The rows go `from` one node `to` another, by the clause `at`. */
export interface GraphEdge<Place = Range> {
  from: string;
  to: string;
  kind: 'from' | 'keys from' | 'link' | 'publish';
  label: string;
  at: Place;
}

export interface SpecGraph<Place = Range> {
  nodes: GraphNode<Place>[];
  edges: GraphEdge<Place>[];
}

/** What a load's next run would do, in words and in SQL. */
export interface LoadExplanation {
  name: string;
  steps: string[];
  sql: string[];
}

/** A request that fails for a reason that a user can act on is rejected with a message fit to show. */
export interface Requests {
  'loadspec/loads': { params: { uri: string }; result: LoadLocation[] };
  'loadspec/connections': { params: { uri: string }; result: string[] };
  /** Also fetches the connection's tables, for completion, hovers and warnings. */
  'loadspec/testConnection': { params: ConnectionTarget; result: { summary: string } };
  'loadspec/locate': { params: { uri: string; load: string; rule?: string }; result: Range | null };
  'loadspec/graph': { params: { uri: string }; result: SpecGraph };
  /** The clause that a failed run's error is about. */
  'loadspec/blame': { params: { uri: string; load: string; error: string }; result: Range | null };
  'loadspec/explain': { params: { uri: string; loads: string[] }; result: LoadExplanation[] };
  /** Cancelling the request ends the run's process. */
  'loadspec/run': { params: { uri: string; options: RunOptions }; result: RunReport };
  /** From the first of these on, the server follows the spec's warehouse. */
  'loadspec/results': { params: { uri: string }; result: SpecOverview };
  /** Newest first. */
  'loadspec/runs': { params: { uri: string; query: { load: string; most: number } }; result: RecordedRun[] };
  'loadspec/changesOutline': { params: { uri: string; query: RunOfLoad }; result: ChangesOutline };
  'loadspec/changes': { params: { uri: string; query: ChangesQuery }; result: Page<RowChange> };
  'loadspec/reconcile': { params: { uri: string; options: ReconcileOptions }; result: Reconciliation[] };
  'loadspec/undo': { params: { uri: string; options: UndoOptions }; result: UndoReport };
  'loadspec/trappedRows': { params: { uri: string; query: TrappedRowsQuery }; result: TrappedRow[] };
  'loadspec/draft': { params: DraftRequest; result: Draft };
  'loadspec/profile': { params: { uri: string; request: ProfileRequest }; result: Profile };
  'loadspec/outline': { params: { uri: string; query: ItemsOrigin }; result: ItemsOutline };
  'loadspec/items': { params: { uri: string; query: ItemsQuery }; result: Page<ReviewItem> };
  'loadspec/storedRow': { params: { uri: string; query: StoredRowQuery }; result: StoredRow };
  'loadspec/tables': { params: { uri: string }; result: (TableName & { isView: boolean })[] };
  'loadspec/tableColumns': { params: { uri: string; table: TableName }; result: TableColumn[] };
  'loadspec/tableRows': { params: { uri: string; query: TableQuery }; result: Page<Texts> };
  'loadspec/try': {
    params: { uri: string; request: { load: string; id: string; corrections: Corrections } };
    result: Trial;
  };
  /** Only a request for `all` can be cancelled. */
  'loadspec/decide': { params: { uri: string; request: DecisionRequest }; result: DecisionReport };
  'loadspec/export': {
    params: { uri: string; request: { load: string; onlyNew?: boolean } };
    /** Many rows are split into several workbooks. */
    result: { paths: string[]; rows: number };
  };
  'loadspec/import': {
    params: { uri: string; request: { path: string } };
    result: Omit<DecisionReport, 'problems'> & { waiting: number; problems: { row: number; message: string }[] };
  };
  'loadspec/trust': { params: Record<string, never>; result: null };
}

/** From the server. */
export interface Notifications {
  'loadspec/progress': { uri: string; progress: Progress };
  /** The results are worth asking for again. */
  'loadspec/resultsChanged': { uri: string };
}
