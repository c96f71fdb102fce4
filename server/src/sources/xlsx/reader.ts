import { didYouMean } from '../../analysis/nearest';
import { Failure, messageOf } from '../../failure';
import { refuseTooWide } from '../../limits';
import { listed } from '../../words';
import { CellScan } from '../cells';
import type { SourceFile } from '../files';
import { findHeader, firstHaving, TOP_LINES } from '../header';
import { type FormatReader, OptionNeeded, type Part, type ReadingContext } from '../part';
import { LONGEST_RECORD, recordTooLong } from '../text';
import { Archive } from './archive';
import { readSheet, type SheetRow } from './sheet';
import { readWorkbook, type Sheet } from './workbook';

type ReadRows = (sheet: Sheet, take: (row: SheetRow) => boolean) => Promise<void>;

/**
 * The workbook libraries at hand hide what exactness needs: they turn error cells into empty ones, or every number into a
 * double. So the cells are read from the XML, with libraries for the zip and the XML.
 */
export class XlsxReader implements FormatReader {
  private readonly scan: CellScan;

  constructor(private readonly context: ReadingContext) {
    this.scan = new CellScan(context.scratch);
  }

  async read(file: SourceFile, delivery: number): Promise<Part | undefined> {
    let archive: Archive | undefined;
    try {
      const opened = (archive = await Archive.open(file));
      const workbook = await readWorkbook(opened);
      const readRows: ReadRows = (sheet, take) =>
        readSheet(opened, workbook, sheet, this.context.source.decimal ?? '.', take);
      const chosen = await this.chooseSheet(file, workbook.sheets, readRows);
      return chosen && (await this.transcribe(file, delivery, chosen, readRows));
    } catch (error) {
      if (error instanceof Failure || (error as NodeJS.ErrnoException).syscall) throw error;
      throw new Failure(
        `${file.path} cannot be read as an xlsx workbook. It may be cut short, protected by a password, or of another kind (${messageOf(error)}).`,
      );
    } finally {
      archive?.close();
    }
  }

  /** The sheet that is named; else the only one with anything in it, or the only one with the columns that the load needs. */
  private async chooseSheet(
    file: SourceFile,
    sheets: Sheet[],
    readRows: ReadRows,
  ): Promise<{ sheet: Sheet; top: SheetRow[] } | undefined> {
    const { source, clues, notify } = this.context;
    const quoted = (some: Sheet[]): string =>
      listed(
        some.map(({ name }) => `'${name}'`),
        10,
      );
    const stated = sheets.find(({ name }) => name.trim().toLowerCase() === source.sheet?.trim().toLowerCase());
    if (source.sheet !== undefined && !stated) {
      throw new Failure(
        `${file.path} has no \`sheet '${source.sheet}'\`.${didYouMean(
          source.sheet,
          sheets.map(({ name }) => name),
          `It has ${quoted(sheets)}.`,
        )}`,
      );
    }
    const filled = [];
    for (const sheet of stated ? [stated] : sheets.filter(({ isHidden }) => !isHidden)) {
      const top: SheetRow[] = [];
      await readRows(
        sheet,
        (row) => (typeof source.header === 'number' && row.line < source.header) || top.push(row) < TOP_LINES,
      );
      if (top.length > 0) filled.push({ sheet, top });
    }
    if (filled.length <= 1) return filled[0];
    const [fitting, ...others] = filled.filter(({ top }) => firstHaving(top, clues.hasNeeded));
    if (!fitting || others.length > 0) {
      throw new OptionNeeded(
        `${file.path} has several sheets: ${quoted(filled.map(({ sheet }) => sheet))}. Name one after the path, as in \`sheet '${(fitting ?? filled[0])?.sheet.name}'\`.`,
        filled.map(({ sheet }) => ({ sheet: sheet.name })),
      );
    }
    notify(
      `Read sheet '${fitting.sheet.name}' of ${file.path}, the only one with the load's columns. \`sheet\` says so outright.`,
    );
    return fitting;
  }

  private async transcribe(
    file: SourceFile,
    delivery: number,
    { sheet, top }: { sheet: Sheet; top: SheetRow[] },
    readRows: ReadRows,
  ): Promise<Part | undefined> {
    const { source, rowLimit = Infinity } = this.context;
    const where = `sheet '${sheet.name}' of ${file.path}`;
    const refuseTooLarge = ({ line, cells }: SheetRow): void => {
      refuseTooWide(where, cells.length);
      // Many cells may name one long shared text.
      if (cells.reduce((sum, text) => sum + text.length, 0) > LONGEST_RECORD) throw recordTooLong(file, line);
    };
    top.forEach(refuseTooLarge);
    const header = findHeader(top, where, this.context);
    if (!header) return undefined;
    const tail: SheetRow[] = [];
    let width = header.cells.length;
    await readRows(sheet, (next) => {
      if (next.line > header.line) refuseTooLarge(next);
      const row = next.line > header.line && tail.push(next) > source.footer ? tail.shift() : undefined;
      if (row?.isUncalculated) {
        this.scan.aside(delivery, row.line, 'malformed', row.cells.join('\t'));
      } else if (row) {
        width = Math.max(width, row.cells.length);
        this.scan.row(delivery, row.line, membersOf(row.cells));
      }
      return next.line < header.line + rowLimit;
    });
    for (const { line, cells } of tail) this.scan.aside(delivery, line, 'skipped', cells.join('\t'));
    const fields = Array.from({ length: width }, (_, index) => ({
      header: header.cells[index]?.trim() ?? '',
      sql: this.scan.slot(`cell${index}`),
    }));
    return { file, delivery, format: 'xlsx', fields, scan: this.scan };
  }
}

function membersOf(cells: string[]): string {
  return cells.reduce(
    (members, text, index) => (text ? `${members},"cell${index}":${JSON.stringify(text.toWellFormed())}` : members),
    '',
  );
}
