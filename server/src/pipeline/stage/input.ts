import type { FileSource } from '../../analysis/plan';
import { hasTimeOfDay } from '../../sources/pattern';
import type { BoundPart, RawRows } from '../../sources/rows';
import { TEXT } from '../../sql/types';
import type { Column } from '../../warehouse/state';
import type { Setting } from '../evaluate/values';
import { keptBy } from '../kept-values';
import type { LoadRun } from '../load-run';

const LARGE_BYTES = 32 << 20;

/** Rows to be staged. */
export interface Input {
  raw: RawRows;
  source: FileSource;
  /** The deliveries that the rows come from. */
  deliveries: number[];
  /** Where the rows come straight from files. */
  parts?: BoundPart[];
  /** The columns that the load has not read before. */
  newcomers?: Column[];
  /** The load's columns that the rows' files lack. */
  missing?: string[];
  /** Rows that were read before must not fail the load over a value with two readings. */
  isRereading?: boolean;
  /** Whether a reviewer typed some of the values. */
  isCorrected?: boolean;
}

/** Whether to plan for every spelling in every column at once. For a large input, staging twice would cost more. */
export function isCareful({ parts = [], isCorrected = false }: Input): boolean {
  return isCorrected || parts.reduce((sum, { part }) => sum + part.file.size, 0) > LARGE_BYTES;
}

/** `file` is SQL for a row's delivery. */
export function settingOf(run: LoadRun, input: Input, file = '_file'): Setting {
  const { raw, source, deliveries, isCorrected = false } = input;
  const { session, schema } = run;
  const dateType = hasTimeOfDay(source.path) ? 'TIMESTAMP' : 'DATE';
  const name = run.deliveries.lookUp(file, deliveries, ({ path }) => path.split('/').at(-1));
  const date = run.deliveries.lookUp(file, deliveries, ({ fileDate }) => fileDate);
  const ofFile = new Map([
    ['file_name', { sql: `${name}::varchar`, type: TEXT }],
    ['file_date', { sql: `${date}::timestamp::${dateType}`, type: dateType }],
  ]);
  const kept = keptBy(run, input.missing ?? []);
  return { session, schema, source, raw, ofFile, kept, others: run.others, isCareful: isCareful(input), isCorrected };
}
