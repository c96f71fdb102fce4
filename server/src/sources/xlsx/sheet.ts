import type { TopLine } from '../header';
import type { Archive } from './archive';
import { numberCell } from './values';
import { RichText, type Sheet, unescaped, type Workbook } from './workbook';

const MOST_COLUMNS = 16_384;

/** What a cell holds, where that is not plain text. */
export interface CellNature {
  kind: 'text' | 'number' | 'moment' | 'boolean' | 'error' | 'uncalculated';
  formula?: string;
}

export interface SheetRow extends TopLine {
  natures: (CellNature | undefined)[];
  /** Whether it has a formula whose result was never saved. That cell holds the formula. */
  isUncalculated: boolean;
}

/** Hands each row that is not blank to `take`, with its cells as text, until that gives false. */
export async function readSheet(
  archive: Archive,
  workbook: Workbook,
  sheet: Sheet,
  decimal: '.' | ',',
  take: (row: SheetRow) => boolean,
): Promise<void> {
  const inline = new RichText();
  let row: SheetRow = { line: 0, cells: [], natures: [], isUncalculated: false };
  let cell = { column: -1, type: '', style: 0, value: '', formula: undefined as string | undefined };
  let [within, isDone] = ['', false];

  const textOfCell = (): string => {
    const { type, value, formula, style } = cell;
    if (type === 'inlineStr') return inline.take() || value;
    if (type === 'str') return unescaped(value);
    if (value === '') {
      row.isUncalculated ||= formula !== undefined;
      return formula === undefined ? '' : `=${formula}`;
    }
    if (type === 'b') return /^(1|true)$/.test(value) ? 'TRUE' : 'FALSE';
    if (type === 'e' || type === 'd') return value;
    if (type !== 's') return numberCell(value.trim(), workbook.styles[style], workbook.is1904, decimal);
    const shared = workbook.strings[Number(value)];
    if (shared === undefined) throw new Error(`row ${row.line} names a text that it does not have`);
    return shared;
  };

  const kindOfCell = (): CellNature['kind'] => {
    const { type, value, style } = cell;
    if (type === 's' || type === 'str' || type === 'inlineStr') return 'text';
    if (value === '') return 'uncalculated';
    if (type === 'b') return 'boolean';
    if (type === 'e') return 'error';
    return type === 'd' || (workbook.styles[style]?.kind ?? 'number') !== 'number' ? 'moment' : 'number';
  };

  await archive.parse(sheet.path, {
    open(element, { r: place, t: type = 'n', s: style }) {
      within = element;
      if (element === 'c')
        cell = {
          column: place ? columnOf(place) : cell.column + 1,
          type,
          style: Number(style ?? 0),
          value: '',
          formula: undefined,
        };
      else if (element === 'row')
        [row, cell.column] = [
          { line: Number(place ?? row.line + 1), cells: [], natures: [], isUncalculated: false },
          -1,
        ];
      else if (element === 'f') cell.formula = '';
      else inline.mark(element, true);
    },
    text(text) {
      if (within === 'v') cell.value += text;
      else if (within === 'f') cell.formula = `${cell.formula ?? ''}${text}`;
      else inline.add(text);
    },
    close(element) {
      within = '';
      if (element === 'c') {
        const text = textOfCell();
        if (text === '') return;
        while (row.cells.length < cell.column) row.cells.push('');
        row.cells[cell.column] = text;
        const kind = kindOfCell();
        if (kind !== 'text' || cell.formula !== undefined) row.natures[cell.column] = { kind, formula: cell.formula };
      } else if (element !== 'row') {
        inline.mark(element, false);
      } else if (!isDone && row.cells.some((text) => text.trim() !== '')) {
        isDone = !take(row);
      }
    },
    isDone: () => isDone,
  });
}

/** `C7` is in column 2. */
function columnOf(place: string): number {
  let column = 0;
  for (let at = 0; place.charCodeAt(at) >= 65; at++) column = column * 26 + (place.charCodeAt(at) & 31);
  if (column < 1 || column > MOST_COLUMNS) throw new Error(`it has a cell at ${place}`);
  return column - 1;
}
