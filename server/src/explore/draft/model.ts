import type { DeclaredColumn, FileSource, KeyPart, LoadPlan, Strategy } from '../../analysis/plan';

export interface DraftColumn extends DeclaredColumn {
  /** What the reader should know or decide about it. */
  remark?: string;
}

export interface DraftLoad {
  name: string;
  source: FileSource;
  /** In place of files: a connection's table, as the spec writes it. */
  remote?: string;
  strategy: Strategy;
  key: KeyPart[];
  date?: string;
  columns: DraftColumn[];
  deletesLimit?: number;
  /** Why it is as it is. */
  remarks: string[];
  /** Clauses to consider. */
  suggestions: string[];
}

export function plainSource(path: string): FileSource {
  return { path, except: [], nulls: [], ragged: false, footer: 0 };
}

/** A plan that only reads. */
export function readingPlan(source: FileSource, columns: DeclaredColumn[]): LoadPlan {
  const ignore = { columns: [], others: false };
  return {
    name: 'draft',
    source,
    strategy: 'append',
    links: [],
    dependsOn: [],
    replaceBy: [],
    key: [],
    columns,
    ignore,
    steps: [],
    rules: [],
    limits: {},
  };
}
