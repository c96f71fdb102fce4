import type { FileSource } from '../../analysis/plan';
import { Failure } from '../../failure';
import { fetchFiles } from '../../sources/fetch';
import type { SourceFile } from '../../sources/files';
import type { HeaderClues } from '../../sources/part';
import { SourceReader } from '../../sources/reader';
import { type BoundPart, type RawRows, rowsOf } from '../../sources/rows';
import { declareTypes, refuseLacking } from '../columns/admit';
import type { Schema } from '../columns/schema';
import type { LoadRun } from '../load-run';
import type { Input } from '../stage/input';

export function headerClues(schema: Schema, needed = schema.uses.needed): HeaderClues {
  const having = (names: string[]): ((headers: string[]) => boolean) | undefined =>
    names.length > 0
      ? (headers) =>
          headers.length >= names.length &&
          schema.lacking(schema.bind(headers.map((header) => header.trim())), names).length === 0
      : undefined;
  const known = schema.sourceColumns.filter(({ header }) => header).map(({ name }) => name);
  return { declared: schema.plan.columns.map(({ name }) => name), hasNeeded: having(needed), hasKnown: having(known) };
}

export interface FileSet {
  role: 'rows' | 'keys';
  source: FileSource;
  files: SourceFile[];
  needed: string[];
  /** Whether a file with nothing in it fails the load. */
  mustHaveHeader: boolean;
  /** Whether a file that has been taken in keeps its delivery. */
  isAgain?: boolean;
}

export function openReader(run: LoadRun, source: FileSource, needed: string[]): SourceReader {
  const { session, schema, notify, request, plan, lessons } = run;
  const ofKeyList = source === plan.keysFrom && { declared: plan.key.map(({ column }) => column), hasKnown: undefined };
  const clues = { ...headerClues(schema, needed), ...ofKeyList };
  const { rowLimit, warehouse } = request;
  return new SourceReader({
    source,
    session,
    scratch: warehouse.scratch,
    clues,
    notify,
    uneven: lessons.uneven,
    irregular: lessons.irregular,
    isSerial: lessons.needsOneThread,
    rowLimit,
  });
}

/** Takes files in, one after another, each with the columns that its headers stand for. */
export async function* readParts(
  run: LoadRun,
  { role, source, files, needed, mustHaveHeader, isAgain }: FileSet,
): AsyncGenerator<BoundPart> {
  const { schema, notify, reading } = run;
  const reader = openReader(run, source, needed);
  await fetchFiles(files);
  for (const file of files) {
    const delivery = isAgain ? await run.deliveries.again(file) : run.deliveries.add(role, file);
    delivery.reading ||= reading;
    const part = await reader.read(file, delivery.id);
    if (!part && mustHaveHeader)
      throw new Failure(
        `${file.path} is empty: it has not even a header. Deliver it again; to load no rows, send the header alone.`,
      );
    if (!part) {
      notify(`${file.path} is empty, so it has no rows.`);
      continue;
    }
    const headers = part.fields.map(({ header }) => header);
    const names = schema.bind(headers);
    if (part.format !== 'json') refuseLacking(schema.lacking(names, needed), names, file);
    yield { part, names };
  }
}

export function rawRowsOf(run: LoadRun, parts: BoundPart[], source: FileSource): RawRows {
  const { plan, schema } = run;
  const isJson = (name: string): boolean => {
    const column = schema.find(name);
    return column !== undefined && (schema.declaredType(column) ?? column.type) === 'JSON';
  };
  return rowsOf(parts, {
    source,
    keepsLines: !plan.ignore.others && plan.ignore.columns.length === 0,
    isJson,
    untracked: schema.untracked,
  });
}

/** The rows of some files, ready to stage. */
export function inputOf(run: LoadRun, parts: BoundPart[], source: FileSource): Input {
  const raw = rawRowsOf(run, parts, source);
  const stored = new Set(run.table.names);
  const newcomers = run.schema.sourceColumns.filter(
    ({ name, type }) => !stored.has(name) || (run.plan.strategy === 'replace' && !type),
  );
  declareTypes(run, raw);
  return {
    raw,
    source,
    newcomers,
    parts,
    deliveries: parts.map(({ part }) => part.delivery),
  };
}
