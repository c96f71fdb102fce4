import fs from 'node:fs';
import path from 'node:path';
import { Failure, Refusal } from '../failure';
import { datedPath, type Export, exportPending } from '../review/workbook/export';
import { importAnswers, type ImportReport } from '../review/workbook/import';
import { noAnswersMessage, readAnswerSheets } from '../review/workbook/read';
import { publishDecided, withDesk } from './review';
import { Spec, type SpecFile } from './spec';

const DEFAULT_FOLDER = 'review';

export interface ExportReport extends Export {
  /** The first of `paths`, which are absolute. Null where no row is waiting, and nothing was written. */
  path: string | null;
}

/** A relative `out` starts at the spec's folder. */
export async function exportWorkbook(
  file: SpecFile,
  { load, out, onlyNew = false }: { load: string; out?: string; onlyNew?: boolean },
): Promise<ExportReport> {
  const spec = new Spec(file);
  const { place } = spec;
  const [plan] = spec.loadsToRun([load]);
  if (!plan) throw new Refusal('Name the load whose rows are to be exported.');
  const target =
    out === undefined ? datedPath(place.resolve(DEFAULT_FOLDER), plan.name) : path.resolve(place.folder, out);
  if (!/\.xlsx$/i.test(target))
    throw new Refusal(`${place.relative(target)} is no name for a workbook. End it in .xlsx.`);
  if (out !== undefined && fs.existsSync(target))
    throw new Refusal(`${place.relative(target)} exists, and may hold answers. Name another file.`);
  const { reviewIn } = spec.plan;
  const isCollected = reviewIn !== undefined && place.resolve(reviewIn) === path.dirname(target);
  const { paths, rows } = await withDesk(file, (desk) =>
    exportPending(desk, { plan, path: target, onlyNew, isCollected }),
  );
  return { path: paths[0] ?? null, paths, rows };
}

/** A relative `path` starts at the spec's folder. */
export async function importWorkbook(file: SpecFile, request: { path: string }): Promise<ImportReport> {
  const spec = new Spec(file);
  // Refuses a spec with mistakes before any time goes into the workbook.
  spec.loadsToRun();
  const absolute = path.resolve(spec.place.folder, request.path);
  const workbook = { absolute, path: spec.place.relative(absolute) };
  if (!fs.statSync(absolute, { throwIfNoEntry: false })?.isFile())
    throw new Refusal(`There is no workbook at ${absolute}.`);
  // Read first, so that the warehouse is not held meanwhile.
  const sheets = await readAnswerSheets(workbook);
  if (sheets.length === 0) throw new Failure(noAnswersMessage(workbook));
  return withDesk(file, async (desk) => publishDecided(file, desk, (await importAnswers(desk, sheets)).report));
}
