import { refuseLacking } from '../../pipeline/columns/admit';
import { headerClues } from '../../pipeline/intake/read';
import type { LoadRun } from '../../pipeline/load-run';
import type { SourceFile } from '../../sources/files';
import type { Part } from '../../sources/part';
import { SourceReader } from '../../sources/reader';
import type { BoundPart } from '../../sources/rows';
import type { Scratch } from '../../warehouse/scratch';
import { Shelf } from './shelf';

const MOST_FILES = 12;
const LEAST_ROWS_OF_FILE = 20;

const samples = new Shelf<Part[]>(24);

/** Evenly spaced, with the first and the last. */
export function spreadOver(files: SourceFile[]): SourceFile[] {
  if (files.length <= MOST_FILES) return files;
  const step = (files.length - 1) / (MOST_FILES - 1);
  return Array.from({ length: MOST_FILES }, (_, index) => files[Math.round(index * step)] as SourceFile);
}

/** About `size` rows of the files. They are read once, and again when a file or the way to read it changes. */
export async function* sampledParts(run: LoadRun, files: SourceFile[], size: number): AsyncGenerator<BoundPart> {
  const { schema, plan, deliveries } = run;
  const ids = files.map((file) => deliveries.add('rows', file).id);
  const declared = plan.source.header === 'none' && plan.columns.map(({ name }) => name);
  const key = JSON.stringify([plan.source, declared, size, ids, files.map(({ absolute, stamp }) => absolute + stamp)]);
  const namesOf = ({ fields }: Part): (string | undefined)[] => schema.bind(fields.map(({ header }) => header));
  const lackingIn = (part: Part): string[] => (part.format === 'json' ? [] : schema.lacking(namesOf(part)));

  const read = async (scratch: Scratch): Promise<Part[]> => {
    const context = { source: plan.source, session: run.session, scratch, clues: headerClues(schema), isSample: true };
    const bytes = files.reduce((sum, file) => sum + file.size, 1);
    const parts: Part[] = [];
    for (const [index, file] of files.entries()) {
      const rowLimit = Math.max(LEAST_ROWS_OF_FILE, Math.round((size * file.size) / bytes));
      const part = await new SourceReader({ ...context, rowLimit, notify: run.notify }).read(file, ids[index] ?? 0);
      if (part) parts.push(part);
    }
    return parts;
  };
  // The columns that a load needs can decide which line is the header, or which sheet is read.
  for (const part of await samples.get(key, read, (parts) => parts.every((each) => lackingIn(each).length === 0))) {
    refuseLacking(lackingIn(part), namesOf(part), part.file);
    yield { part, names: namesOf(part) };
  }
}
