import { SPEC_LIMITS } from '../../limits';
import type { Span } from '../expression';
import { parse, type ParsedSpec } from '../parse';
import { LineBreak, spanOf, T, tokenize } from '../tokens';
import { align, type Row } from './align';
import { piecesOf } from './spacing';

const INDENT = '  ';
const BYTE_ORDER_MARK = '\uFEFF';

/**
 * Changes only white space and the letter case of keywords and types. A clause keeps its line breaks, and the spec its
 * first kind of line end and its byte order mark. Gives nothing for a spec with syntax errors.
 */
export function format(text: string): string | undefined {
  const spec = parse(text);
  if (spec.problems.length > 0) return undefined;
  const rows = rowsOf(text, spec);
  align(rows);
  const lineEnd = tokenize(text).tokens.find(({ tokenType }) => tokenType === LineBreak)?.image ?? '\n';
  const lines = rows.flatMap(({ depth, words, comment, afterBlank }) => {
    const line = INDENT.repeat(depth) + [words.join(''), comment].filter(Boolean).join(' ');
    return afterBlank ? ['', line] : line;
  });
  const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  const formatted = mark + lines.map((line) => line + lineEnd).join('');
  return formatted.length > SPEC_LIMITS.characters ? text : formatted;
}

function rowsOf(text: string, spec: ParsedSpec): Row[] {
  const writer = new RowWriter(text, spec.comments);
  let depth = 0;
  for (const line of spec.lines) {
    const { kind } = line.statement;
    /** The depths of the rows on which the brackets that are still open began. */
    const open: number[] = [];
    for (const [index, { token, text: word, isSpaced, bracket }] of piecesOf(line).entries()) {
      const span = spanOf(token);
      const isBrace = token.tokenType === T['{'];
      const inner = index === 0 || isBrace ? depth : (open.at(-1) ?? depth) + 1;
      writer.commentsBefore(span.start, inner);
      if (kind === 'end of load') depth = 0;
      const opener = bracket === 'closes' ? open.pop() : undefined;
      if (index === 0) writer.startRow(span, depth, kind);
      else if (isBrace ? writer.endsInComment : writer.breaksBefore(span) > 0) writer.startRow(span, opener ?? inner);
      const row = writer.write(span, word, isSpaced);
      if (bracket === 'opens') open.push(row.depth);
    }
    if (kind === 'load') depth = 1;
  }
  writer.commentsBefore(text.length, 0);
  return writer.rows;
}

/** Takes tokens in the order of the text, and puts each comment back among them. */
class RowWriter {
  readonly rows: Row[] = [];
  private offset = 0;
  private nextComment = 0;

  constructor(
    private readonly text: string,
    private readonly comments: Span[],
  ) {}

  get endsInComment(): boolean {
    return this.rows.at(-1)?.comment !== undefined;
  }

  breaksBefore({ start }: Span): number {
    return this.text.slice(this.offset, start).match(/\r\n?|\n/g)?.length ?? 0;
  }

  startRow(first: Span, depth: number, kind?: Row['kind']): Row {
    const last = this.rows.at(-1);
    const isAtEdge = !last || last.words.at(-1)?.trim() === '{' || kind === 'end of load';
    const afterBlank = last?.kind === 'end of load' || (!isAtEdge && this.breaksBefore(first) > 1);
    const row: Row = { depth, words: [], afterBlank, kind };
    this.rows.push(row);
    return row;
  }

  write(span: Span, word: string, isSpaced: boolean): Row {
    const row = this.rows.at(-1) ?? this.startRow(span, 0);
    row.words.push(isSpaced && row.words.length > 0 ? ` ${word}` : word);
    this.offset = span.end;
    return row;
  }

  commentsBefore(offset: number, depth: number): void {
    for (let span; (span = this.comments[this.nextComment]) && span.start < offset; this.nextComment++) {
      const sharedRow = this.breaksBefore(span) === 0 ? this.rows.at(-1) : undefined;
      (sharedRow ?? this.startRow(span, depth)).comment = this.text.slice(span.start, span.end).trimEnd();
      this.offset = span.end;
    }
  }
}
