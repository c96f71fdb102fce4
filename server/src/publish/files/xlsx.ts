// The xlsx libraries hold every cell in memory and take numbers as doubles, so the sheet is streamed as XML instead.
import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createDeflateRaw } from 'node:zlib';
import { Failure } from '../../failure';
import { identifier, literal } from '../../sql/quote';
import { familyOf } from '../../sql/types';
import { counted, number } from '../../words';
import type { Edition } from '../edition';
import { cellOf, NUMBER_FORMATS, textCell } from './cells';

/** Excel's limits. One row is the header. */
const MOST = { rows: 1_048_575, columns: 16_384, characters: 32_767 };
/** Of a part of a plain zip. */
const MOST_BYTES = 2 ** 32 - 1;
const WAY_OUT = 'Publish to .parquet or .csv instead.';

const DEFLATE = 8;
/** The buffers hold several pieces, so that the next is fetched while one is packed. */
const PACKING = { level: 1, chunkSize: 1 << 20, highWaterMark: 1 << 23 };

const WIDTH = { least: 10, most: 50, margin: 3, rowsMeasured: 1000 };
/** Lower numbers are Excel's own formats. */
const FIRST_FORMAT_ID = 164;

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const SHEET = 'worksheets/sheet1.xml';

export async function writeXlsx(edition: Edition, file: string): Promise<void> {
  await refuseOversize(edition);
  const { Zip, ZipPassThrough } = await import('fflate');
  const descriptor = fs.openSync(file, 'w');
  try {
    const zip = new Zip((error, bytes) => {
      if (error) throw error;
      fs.writeFileSync(descriptor, bytes);
    });
    for (const [name, pieces] of Object.entries({ ...fixedParts(), [`xl/${SHEET}`]: sheetOf(edition) })) {
      // fflate counts and frames the part, and zlib packs it: that is several times as fast, and on another thread.
      const part = Object.assign(new ZipPassThrough(name), { compression: DEFLATE, process: () => undefined });
      zip.add(part);
      await pipeline(
        async function* () {
          for await (const piece of pieces) {
            const bytes = Buffer.from(piece);
            part.push(bytes);
            if (part.size > MOST_BYTES) throw new Failure(`The sheet would pass 4 GB. ${WAY_OUT}`);
            yield bytes;
          }
          part.push(new Uint8Array(), true);
        },
        createDeflateRaw(PACKING),
        async (packed: AsyncIterable<Buffer<ArrayBuffer>>) => {
          for await (const bytes of packed) part.ondata(null, bytes, false);
        },
      );
      part.ondata(null, new Uint8Array(), true);
    }
    zip.end();
  } finally {
    fs.closeSync(descriptor);
  }
}

async function refuseOversize({ session, sql, rows, columns }: Edition): Promise<void> {
  if (rows > MOST.rows)
    throw new Failure(`It has ${counted(rows, 'row')}, and a sheet holds ${number(MOST.rows)}. ${WAY_OUT}`);
  if (columns.length > MOST.columns)
    throw new Failure(
      `It has ${number(columns.length)} columns, and a sheet holds ${number(MOST.columns)}. ${WAY_OUT}`,
    );
  for (const { name } of columns.filter(({ type }) => ['text', 'json', 'other'].includes(familyOf(type)))) {
    const text = `${identifier(name)}::varchar`;
    // Excel counts in UTF-16.
    const length = `length(regexp_replace(${text}, '[\\x{10000}-\\x{10ffff}]', '..', 'g'))`;
    const long = await session.count(
      `${sql} where if(strlen(${text}) > ${MOST.characters}, ${length}, 0) > ${MOST.characters}`,
    );
    if (long > 0)
      throw new Failure(
        `Column \`${name}\` has ${counted(long, 'value')} longer than a cell's ${number(MOST.characters)} characters. ${WAY_OUT}`,
      );
  }
}

async function* sheetOf(edition: Edition): AsyncGenerator<string> {
  const { session, sql, columns, rows } = edition;
  const rowOf = (cells: string[]): string =>
    `concat('<row r="', _line, '">', ${cells.map((cell, at) => `'<c r="${lettersOf(at)}' || _line || '"' || ${cell}`).join(', ')}, '</row>')`;
  const widths = (await widthsOf(edition)).map(
    (width, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`,
  );
  const area = `A1:${lettersOf(columns.length - 1)}${rows + 1}`;
  yield `${DECLARATION}<worksheet ${MAIN}><dimension ref="${area}"/><sheetViews><sheetView workbookViewId="0">
    <pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
    <cols>${widths.join('')}</cols><sheetData>`;
  for (const query of [
    `select ${rowOf(columns.map(({ name }) => textCell(literal(name))))} from (select '1' as _line)`,
    `select ${rowOf(columns.map(cellOf))} from (select *, (row_number() over () + 1)::varchar as _line from ${sql})`,
  ]) {
    const pieces = session.stream(query);
    // The first piece has the column's name.
    await pieces.next();
    for await (const piece of pieces) yield piece.join('');
  }
  yield '</sheetData></worksheet>';
}

/** A number or a date in too narrow a column is shown as `####`. */
async function widthsOf({ session, sql, columns }: Edition): Promise<number[]> {
  const longest = columns.map(({ name }) => `greatest(max(length(${identifier(name)}::varchar)), ${name.length})`);
  const [found] = await session.rows<{ lengths: number[] }>(
    `select [${longest.join(', ')}] as lengths from (from ${sql} limit ${WIDTH.rowsMeasured})`,
  );
  return (found?.lengths ?? []).map((length) => Math.min(WIDTH.most, Math.max(WIDTH.least, length + WIDTH.margin)));
}

function lettersOf(column: number): string {
  return (column >= 26 ? lettersOf(Math.floor(column / 26) - 1) : '') + String.fromCharCode(65 + (column % 26));
}

function fixedParts(): Record<string, string[]> {
  const relations = (targets: Record<string, string>): string[] => [
    `${DECLARATION}<Relationships xmlns="${SCHEMAS}/package/2006/relationships">`,
    ...Object.entries(targets).map(
      ([type, target]) => `<Relationship Id="${type}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
    ),
    '</Relationships>',
  ];
  const contents = { 'workbook.xml': 'sheet.main', 'styles.xml': 'styles', [SHEET]: 'worksheet' };
  const style = (format: number): string => `<xf numFmtId="${format}" fontId="0" fillId="0" borderId="0"`;
  return {
    '[Content_Types].xml': [
      `${DECLARATION}<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      ...Object.entries(contents).map(
        ([part, type]) =>
          `<Override PartName="/xl/${part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`,
      ),
      '</Types>',
    ],
    '_rels/.rels': relations({ officeDocument: 'xl/workbook.xml' }),
    'xl/_rels/workbook.xml.rels': relations({ worksheet: SHEET, styles: 'styles.xml' }),
    'xl/workbook.xml': [
      `${DECLARATION}<workbook ${MAIN} xmlns:r="${RELATIONS}"><bookViews><workbookView/></bookViews>`,
      '<sheets><sheet name="Rows" sheetId="1" r:id="worksheet"/></sheets></workbook>',
    ],
    'xl/styles.xml': [
      `${DECLARATION}<styleSheet ${MAIN}><numFmts>`,
      ...NUMBER_FORMATS.map((format, at) => `<numFmt numFmtId="${FIRST_FORMAT_ID + at}" formatCode="${format}"/>`),
      '</numFmts><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>',
      '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>',
      `<borders><border/></borders><cellStyleXfs>${style(0)}/></cellStyleXfs><cellXfs>`,
      ...NUMBER_FORMATS.map((_, at) => `${style(FIRST_FORMAT_ID + at)} xfId="0" applyNumberFormat="1"/>`),
      '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
    ],
  };
}
