import type { SourceFile } from '../files';
import {
  type FormatReader,
  type InPlace,
  type Lines,
  type Part,
  type ReadingContext,
  type Scan,
  UNKNOWN_LINE,
} from '../part';
import { isCompressed, LONGEST_RECORD, TextWindow } from '../text';
import { type CsvLayout, DELIMITERS, findLayout } from './layout';
import { Prover } from './proof';
import { fieldName, inPlaceScan, linesSql, TranscriptScan } from './scans';
import { readStretches } from './stretches';
import { CsvTranscriber } from './transcribe';

/** Below this, copying a file costs less than giving DuckDB one more to open. */
const IN_PLACE_BYTES = 1 << 20;
const TOP_CHARACTERS = 1 << 20;
/** The share of a file's lines that may belong to rows of several, for it still to be taken line by line. */
const MOST_SPANNED = 0.1;

export class CsvReader implements FormatReader {
  private readonly transcripts = new Map<string, TranscriptScan>();
  private readonly inPlaceScans = new Map<string, Scan>();

  constructor(private readonly context: ReadingContext) {}

  async read(file: SourceFile, delivery: number): Promise<Part | undefined> {
    const window = new TextWindow(file, this.context.source.encoding);
    try {
      await window.advance(0, TOP_CHARACTERS);
      if (!/[\r\n]./s.test(window.text)) await window.advance(0, LONGEST_RECORD);
      const layout = findLayout(window, file, this.context);
      if (!layout) return undefined;
      const fields = layout.headers.map((header, index) => ({ header: header.trim(), sql: fieldName(index) }));
      const part = { file, delivery, format: 'csv', fields } as const;
      const lines = this.suitsInPlace(file, layout, window) ? this.linesOf(part, layout) : undefined;
      if (lines && !this.context.uneven?.has(file.absolute)) return this.inPlace(part, lines);
      const shape = `${layout.grammar.delimiter}${fields.length}`;
      const scan = this.transcripts.get(shape) ?? this.newTranscript(layout);
      this.transcripts.set(shape, scan);
      const { isSample, rowLimit } = this.context;
      const stretches = isSample && rowLimit ? await readStretches(file, layout, window, rowLimit) : undefined;
      const context = { ...this.context, rowLimit: stretches?.rowsAtTop ?? rowLimit };
      const transcriber = new CsvTranscriber(file, delivery, layout, scan, context);
      const count = await transcriber.all(window);
      for (const cells of stretches?.rows ?? []) scan.cells(delivery, UNKNOWN_LINE, cells);
      const { spanning, spanned } = transcriber;
      return lines && spanned <= count * MOST_SPANNED
        ? { ...part, scan, lines: { ...lines, count }, spanning }
        : { ...part, scan };
    } finally {
      await window.close();
    }
  }

  private newTranscript({ grammar, headers }: CsvLayout): TranscriptScan {
    const { scratch, isSerial } = this.context;
    return new TranscriptScan(scratch, grammar.delimiter, headers.length, isSerial ? 'serial' : 'parallel');
  }

  private linesOf(part: Omit<Part, 'scan'>, layout: CsvLayout): Lines {
    const { file, delivery, fields } = part;
    const skip = layout.line - 1;
    const { delimiter } = layout.grammar;
    const only: Lines['only'] = async (lines, total) => {
      const scan = new TranscriptScan(this.context.scratch, delimiter, fields.length, 'small');
      const transcriber = new CsvTranscriber(file, delivery, layout, scan, this.context);
      const areWhole = await transcriber.only(lines, total === undefined ? undefined : skip + total);
      return areWhole ? { ...part, scan, spanning: transcriber.spanning } : undefined;
    };
    return { delimiter, skip, sql: linesSql(file.absolute, skip), only };
  }

  private inPlace(part: Omit<Part, 'scan'>, lines: Lines): Part {
    const { file, fields } = part;
    const { delimiter, skip } = lines;
    const prove: InPlace['prove'] = (wanted, onDoubt) => {
      const proof = new Prover(delimiter, wanted, onDoubt);
      return { proof, steps: proof.check(file, skip) };
    };
    const typed = (types: (string | undefined)[]): Part => {
      const shape = JSON.stringify([delimiter, skip, types]);
      const scan = this.inPlaceScans.get(shape) ?? inPlaceScan(delimiter, types, skip);
      this.inPlaceScans.set(shape, scan);
      const inPlace = { skip, prove, typed };
      return {
        ...part,
        fields: fields.map((field, index) => ({ ...field, native: types[index] })),
        scan,
        inPlace,
        lines,
      };
    };
    return typed(fields.map(() => undefined));
  }

  /** Where the file then proves otherwise, the load starts again with it marked so. */
  private suitsInPlace(file: SourceFile, { grammar, line }: CsvLayout, window: TextWindow): boolean {
    const { source, irregular, rowLimit } = this.context;
    const needsCopy = isCompressed(file) || window.encoding !== 'utf-8' || source.footer > 0 || rowLimit !== undefined;
    const isUsual = DELIMITERS.includes(grammar.delimiter) && line <= 2 && window.text.includes('\n');
    return file.size >= IN_PLACE_BYTES && isUsual && !needsCopy && !irregular?.has(file.absolute);
  }
}
