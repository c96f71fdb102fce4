import { Failure, messageOf } from '../../failure';
import { stampOf } from '../../sources/files';
import { Archive } from '../../sources/xlsx/archive';
import { type CellNature, readSheet, type SheetRow } from '../../sources/xlsx/sheet';
import { readWorkbook } from '../../sources/xlsx/workbook';
import { REVIEW } from './layout';

/** How far down the header is looked for, since a reviewer may have put a title above it. */
const TOP_ROWS = 20;
/** All rows are held in memory, each up to its last value. */
const MOST_CELLS = 10_000_000;

export interface Cell extends CellNature {
  text: string;
}

export interface WorkbookFile {
  absolute: string;
  /** What messages call it. */
  path: string;
}

/** A sheet with review ids on it. Its columns are found by name, wherever they now stand. */
export class AnswerSheet {
  readonly rows: SheetRow[] = [];
  private readonly known = new Map<string, number[]>();

  constructor(
    readonly name: string,
    readonly headers: string[],
  ) {}

  /** A row's cells under a header: none where the column was removed, several where it was copied. */
  cells(row: SheetRow, header: string): Cell[] {
    return this.placesOf(header).map((at) => ({ text: row.cells[at] ?? '', kind: 'text', ...row.natures[at] }));
  }

  /** Letter case counts only where it tells a column of ours from one that was added. */
  placesOf(header: string): number[] {
    let places = this.known.get(header);
    if (!places) {
      const where = (fits: (text: string) => boolean): number[] =>
        this.headers.flatMap((text, at) => (fits(text) ? at : []));
      places = where((text) => text === header);
      if (places.length === 0) places = where((text) => text.trim().toLowerCase() === header);
      this.known.set(header, places);
    }
    return places;
  }
}

/** Reads the whole workbook before any of it is used, so that one that is cut short decides nothing. */
export async function readAnswerSheets(file: WorkbookFile): Promise<AnswerSheet[]> {
  let archive: Archive | undefined;
  try {
    const stamp = stampOf(file.absolute);
    archive = await Archive.open(file);
    const sheets = await sheetsOf(archive, file);
    if (stampOf(file.absolute) !== stamp)
      throw new Failure(`${file.path} changed while it was read. Import it when it has been saved.`);
    return sheets;
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      (error as NodeJS.ErrnoException).syscall
        ? `${file.path} cannot be opened (${messageOf(error)}). If it is open in another program, close it there.`
        : `${file.path} cannot be read as a workbook (${messageOf(error)}). Let it finish copying, or save it again as .xlsx, with no password.`,
    );
  } finally {
    archive?.close();
  }
}

export function noAnswersMessage(file: WorkbookFile): string {
  return `${file.path} has no sheet with the headers ${REVIEW.id} and ${REVIEW.answer}. If it came from \`review export\`, put them back.`;
}

async function sheetsOf(archive: Archive, file: WorkbookFile): Promise<AnswerSheet[]> {
  const workbook = await readWorkbook(archive);
  const found: AnswerSheet[] = [];
  let cells = 0;
  for (const sheet of workbook.sheets) {
    let answers: AnswerSheet | undefined;
    let rowsAbove = 0;
    await readSheet(archive, workbook, sheet, '.', (row) => {
      cells += answers ? Math.max(row.cells.length, answers.headers.length) : 0;
      if (cells > MOST_CELLS)
        throw new Failure(
          `${file.path} has more cells than the limit of ${MOST_CELLS / 1e6} million, counting each row up to its last value. Clear what stands far to the right, or split it.`,
        );
      if (answers) return answers.rows.push(row) > 0;
      const candidate = new AnswerSheet(sheet.name, row.cells);
      if ([REVIEW.id, REVIEW.answer].every((header) => candidate.placesOf(header).length > 0))
        found.push((answers = candidate));
      return answers !== undefined || ++rowsAbove < TOP_ROWS;
    });
  }
  return found;
}
