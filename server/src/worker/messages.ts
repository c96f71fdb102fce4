import type { FileSource } from '../analysis/plan';
import type { ItemsQuery, Requests } from '../editor-protocol';
import type { ItemsSource } from '../operations/browse';
import type { explainSpec } from '../operations/explain';
import type { SampleRequest } from '../operations/sample';
import type { SpecFile } from '../operations/spec';
import type { Catalog, Draft, DraftRequest, Progress, SourceSchema } from '../protocol';
import type { LoadSample } from '../sample-protocol';

/** A job that answers one of the editor's requests, and takes one of its parameters. */
interface Answering<Method extends keyof Requests, Parameter extends keyof Requests[Method]['params']> {
  argument: Requests[Method]['params'][Parameter];
  result: Requests[Method]['result'];
}

/** What a worker can be asked to do. */
export interface Jobs {
  run: Answering<'loadspec/run', 'options'>;
  draft: { argument: DraftRequest; result: Draft };
  profile: Answering<'loadspec/profile', 'request'>;
  describe: { argument: null; result: Record<string, SourceSchema> };
  explain: { argument: string[]; result: Awaited<ReturnType<typeof explainSpec>> };
  catalog: { argument: string; result: Catalog };
  sheets: { argument: FileSource; result: string[] };
  sample: { argument: SampleRequest; result: LoadSample | null };
  results: { argument: null; result: Requests['loadspec/results']['result'] };
  runs: Answering<'loadspec/runs', 'query'>;
  changesOutline: Answering<'loadspec/changesOutline', 'query'>;
  changes: Answering<'loadspec/changes', 'query'>;
  reconcile: Answering<'loadspec/reconcile', 'options'>;
  undo: Answering<'loadspec/undo', 'options'>;
  trappedRows: Answering<'loadspec/trappedRows', 'query'>;
  outline: { argument: ItemsSource; result: Requests['loadspec/outline']['result'] };
  items: { argument: ItemsQuery & ItemsSource; result: Requests['loadspec/items']['result'] };
  storedRow: Answering<'loadspec/storedRow', 'query'>;
  tables: { argument: null; result: Requests['loadspec/tables']['result'] };
  tableColumns: Answering<'loadspec/tableColumns', 'table'>;
  tableRows: Answering<'loadspec/tableRows', 'query'>;
  try: Answering<'loadspec/try', 'request'>;
  decide: Answering<'loadspec/decide', 'request'>;
  export: Answering<'loadspec/export', 'request'>;
  import: Answering<'loadspec/import', 'request'>;
}

export interface Job<Name extends keyof Jobs = keyof Jobs> {
  name: Name;
  spec: Name extends 'draft' ? null : SpecFile;
  argument: Jobs[Name]['argument'];
}

/** A worker has one job at a time, so a reply needs no number. */
export type Reply =
  { kind: 'progress'; progress: Progress } | { kind: 'done'; result: unknown } | { kind: 'failed'; message: string };
