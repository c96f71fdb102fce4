import { compile, type Diagnostic } from '../analysis/compile';
import type { FileSource, LoadPlan } from '../analysis/plan';
import { Failure, messageOf } from '../failure';
import { ownNames } from '../pipeline/columns/binding';
import { Schema } from '../pipeline/columns/schema';
import { peek } from '../pipeline/intake/peek';
import type { SourceSchema } from '../protocol';
import { findFiles, isRemote, noFilesMessage } from '../sources/files';
import { OptionNeeded } from '../sources/part';
import type { Place } from '../sources/place';
import { sheetNamesOf } from '../sources/xlsx/sheet-names';
import { literal } from '../sql/quote';
import { withSession } from '../warehouse/engine';
import type { Scratch } from '../warehouse/scratch';
import type { Session } from '../warehouse/session';
import { Spec, type SpecFile } from './spec';

/** The columns of each load's newest file. It reads only the top of that file, and writes nothing that lasts, and contacts no server. */
export async function describeSources(file: SpecFile): Promise<Record<string, SourceSchema>> {
  const { plan, place } = new Spec(file);
  return withSession(async (session, scratch) => {
    const schemas: [string, SourceSchema][] = [];
    for (const load of plan.loads.filter(({ source }) => source.path !== '')) {
      schemas.push([load.name, await describe(session, scratch, load, place).catch(problemOf)]);
    }
    return Object.fromEntries(schemas);
  });
}

export function problemOf(error: unknown): Pick<SourceSchema, 'problem' | 'options'> {
  const problem = messageOf(error);
  if (!(error instanceof OptionNeeded)) return { problem };
  const written = ([name, value]: [string, unknown]): string =>
    `${name} ${name === 'header' ? String(value) : literal(String(value))}`;
  return { problem, options: error.choices.map((choice) => Object.entries(choice).map(written).join(' ')) };
}

/** The sheets of the newest workbook that a source names. */
export async function listSheets(file: SpecFile, source: FileSource): Promise<string[]> {
  const newest = findFiles(source, new Spec(file).place).at(-1);
  return newest ? sheetNamesOf(newest).catch(() => []) : [];
}

/** The editor's diagnostics. */
export async function checkSpec(file: SpecFile): Promise<Diagnostic[]> {
  return compile(file.text, new Map(Object.entries(await describeSources(file)))).diagnostics;
}

async function describe(session: Session, scratch: Scratch, load: LoadPlan, place: Place): Promise<SourceSchema> {
  if (isRemote(load.source, place)) return {};
  const files = findFiles(load.source, place);
  if (files.length === 0) throw new Failure(noFilesMessage(load.source, place));
  for (const file of files.toReversed()) {
    const part = await peek(session, scratch, new Schema(load, []), file);
    if (!part) continue;
    const headers = part.fields.map(({ header }) => header);
    return {
      columns: ownNames(headers).map((name, index) => ({ name, header: headers[index] ?? '' })),
      open: part.format === 'json',
    };
  }
  throw new Failure(`${files.at(-1)?.path} is empty.`);
}
