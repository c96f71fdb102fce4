import { matchName } from '../../analysis/names';
import { didYouMean } from '../../analysis/nearest';
import type { FileSource } from '../../analysis/plan';
import { Failure } from '../../failure';
import { fetchFiles, withoutCopies } from '../../sources/fetch';
import type { SourceFile } from '../../sources/files';
import type { HeaderClues } from '../../sources/part';
import { SourceReader } from '../../sources/reader';
import { type BoundPart, type RawRows, rowsOf } from '../../sources/rows';
import { digestOf } from '../../sources/bytes';
import { familyOf, TEXT } from '../../sql/types';
import { EngineError } from '../../warehouse/session';
import type { Column } from '../../warehouse/state';
import { isShown } from '../../warehouse/trapped';
import { code, listed } from '../../words';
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
    irregular: lessons.irregular,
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
    // Starts now, to run beside DuckDB; whoever needs the result meets its error.
    if (part.inPlace) digestOf(file).catch(() => undefined);
    const headers = part.fields.map(({ header }) => header);
    const names = schema.bind(headers);
    if (part.format !== 'json') refuseLacking(schema.lacking(names, needed), names, file);
    yield { part, names };
  }
}

export function refuseLacking(lacking: string[], names: (string | undefined)[], file: SourceFile): void {
  const [first] = lacking;
  if (first === undefined) return;
  const present = names.filter((name) => name !== undefined);
  const nearest = didYouMean(first, present, `It has ${listed(present.map(code), 8)}.`);
  throw new Failure(
    `The load needs ${listed(lacking.map(code))}, which ${file.path} lacks.${nearest} For another header, write \`column ${first} from "Header"\`; if it may be absent, \`column ${first} optional\`.`,
  );
}

/** Adds a file's new columns to the schema, and tells what came and went. */
export function admitColumns(run: LoadRun, { part, names }: BoundPart): void {
  const { schema, deliveries } = run;
  const isFirst = schema.columns.length === 0;
  const came: Column[] = [];
  for (const [index, name] of names.entries()) {
    if (name === undefined) continue;
    const header = part.fields[index]?.header ?? '';
    if (run.plan.steps.some(({ kind, column }) => kind === 'computed' && matchName(column, [name]))) {
      throw new Failure(
        `${part.file.path} has a column \`${name}\`, which is also the name of a computed column. Rename that, or write a \`fix\` for the source's.`,
      );
    }
    const known = schema.columns.find((column) => column.name === name);
    if (known) Object.assign(known, { header: known.header ?? header, formula: undefined });
    else
      came.push(
        schema.add(name, {
          header: /[\p{L}\p{N}]/u.test(header) || matchName(name, schema.uses.named) ? header || name : '',
        }),
      );
  }
  for (const name of schema.uses.named) if (!schema.find(name)) schema.add(name, {});
  const named = came.filter(isShown);
  if (named.length > 0 && !isFirst && run.previous && !run.options.full) {
    run.notify(
      `${part.file.path} has ${named.length > 1 ? 'new columns' : 'a new column'}, now added to the table: ${listed(
        named.map(({ name }) => code(name)),
        10,
      )}.`,
    );
  }
  if (part.format === 'json') return;

  const delivery = deliveries.get(part.delivery);
  const before = [...deliveries.earlier, ...deliveries.added].findLast(
    (other) => other.role === 'rows' && other.columns,
  )?.columns;
  delivery.columns = names.filter((name) => name !== undefined);
  const present = new Set(delivery.columns);
  const missing = schema.sourceColumns.filter(({ name }) => !present.has(name));
  const went = missing.filter((column) => isShown(column) && before?.includes(column.name));
  const [[gone], [other]] = [went, named];
  if (gone) {
    const effect = run.takesSnapshots ? 'Its rows have no values there.' : 'Stored values are kept.';
    const offer = other
      ? ` If it is now called "${other.header}", write \`column ${gone.name} from "${other.header}"\`.`
      : '';
    run.notify(
      `${part.file.path} lacks ${listed(
        went.map(({ name }) => code(name)),
        10,
      )}. ${effect}${offer}`,
    );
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

/** Gives a type to each column that the spec or the source gives one. */
export function declareTypes({ schema, lessons }: LoadRun, raw: RawRows): void {
  for (const column of schema.sourceColumns) {
    const keeps = raw.columns.get(column.name)?.keeps;
    const kept = keeps === TEXT && schema.roleOf(column) === 'date' ? undefined : keeps;
    if (column.type === 'FLOAT' && kept === 'DOUBLE') column.type = kept;
    column.type = schema.declaredType(column) ?? column.type ?? kept ?? lessons.types.get(column.name);
    if (kept && kept === column.type && ['float', 'moment', 'time'].includes(familyOf(kept)))
      column.habits.isTyped = true;
    if (lessons.types.has(column.name)) schema.unproven.add(column.name);
  }
}

/** Where DuckDB cannot read files in place, the load starts again and cuts them into records itself. */
export async function withInPlace<Result>(
  run: LoadRun,
  { parts = [] }: Input,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const paths = parts.filter(({ part }) => part.inPlace).map(({ part }) => part.file.absolute);
    if (!(error instanceof EngineError)) throw error;
    if (paths.length === 0 || !/CSV|unicode|^Conversion/i.test(error.detail)) {
      const files = parts.map(({ part }) => part.file);
      error.message = withoutCopies(error.message, files);
      throw error;
    }
    const typed = [...run.lessons.proofs.values()].filter(({ types }) => types.some((type) => type && type !== TEXT));
    // A value can have the form of its type and be none, such as 30 February. Reading it as text gets past that.
    if (error.detail.startsWith('Conversion') && typed.length > 0)
      return run.startAgainWith(() => typed.forEach(({ types }) => types.fill(undefined)));
    const named = paths.filter((path) => error.detail.includes(path));
    return run.startAgainWith(({ irregular }) => {
      // Each new start costs a reading, so after the first surprise no file is taken on trust.
      for (const path of irregular.size === 0 && named.length > 0 ? named : paths) irregular.add(path);
    });
  }
}
