import type { IToken } from 'chevrotain';
import { logicalLines, startsStatement, type LogicalLine } from './lines';
import { firstProblem } from './problems';
import { problemOfSize, TOO_DEEP } from './size';
import { readStatement } from './statement';
import { spanOf, tokenize } from './tokens';
import type { LoadNode, SpecTree, Statement, SyntaxProblem } from './tree';

export interface ParsedLine {
  statement: Statement;
  tokens: IToken[];
  problem?: SyntaxProblem;
}

export interface ParsedSpec extends SpecTree {
  lines: ParsedLine[];
}

/** Gives a tree for any text at all. A mistake costs at most the rest of its clause. */
export function parse(text: string): ParsedSpec {
  const { tokens, comments } = tokenize(text);
  const spec: ParsedSpec = {
    warehouses: [],
    connections: [],
    reviewFolders: [],
    loads: [],
    comments: comments.map(spanOf),
    problems: [],
    lines: [],
  };
  const lines = logicalLines(tokens);
  const excess = problemOfSize(text, lines);
  if (excess) return { ...spec, problems: [excess] };
  for (const line of lines) {
    for (const parsed of parseLine(line, openLoad(spec) !== undefined)) {
      spec.lines.push(parsed);
      const problem = place(parsed.statement, spec) ?? parsed.problem;
      if (problem) spec.problems.push(problem);
    }
  }
  endOpenLoad(spec, text.length);
  return spec;
}

/** A half-written line that ends in a comma takes the next clause with it; here that clause is given back. */
function parseLine(line: LogicalLine, inLoad: boolean): ParsedLine[] {
  const whole = parseStatement(line.flat(), inLoad);
  if (!whole.problem) return [whole];
  const parts: IToken[][] = [];
  for (const row of line) {
    const part = parts.at(-1);
    if (!part || startsStatement(row)) parts.push([...row]);
    else for (const token of row) part.push(token);
  }
  const split = parts.map((part) => parseStatement(part, inLoad));
  return split.filter(({ problem }) => problem).length > 1 ? [whole] : split;
}

function parseStatement(tokens: IToken[], inLoad: boolean): ParsedLine {
  const [keyword = { start: 0, end: 0 }, last = keyword] = [tokens[0], tokens.at(-1)].map(
    (token) => token && spanOf(token),
  );
  const reading = readStatement(tokens);
  const problem = reading ? firstProblem(tokens, reading, inLoad) : { ...keyword, message: TOO_DEEP };
  const body = reading?.body ?? { kind: 'unknown' };
  return { tokens, problem, statement: { start: keyword.start, end: last.end, keyword, broken: !!problem, ...body } };
}

/** Puts a statement into the tree, or says why it cannot stand where it does. */
function place(statement: Statement, spec: SpecTree): SyntaxProblem | undefined {
  const load = openLoad(spec);
  const misplaced = (message: string): SyntaxProblem => ({ ...statement.keyword, message });
  switch (statement.kind) {
    case 'load':
      endOpenLoad(spec, statement.start);
      spec.loads.push({ header: statement, clauses: [], closed: false, start: statement.start, end: statement.end });
      return undefined;
    case 'end of load':
      if (!load) return misplaced('This `}` closes no load.');
      load.closed = true;
      load.end = statement.end;
      return undefined;
    case 'warehouse':
      spec.warehouses.push(statement);
      return load && misplaced('`warehouse` belongs outside the loads.');
    case 'connection':
      spec.connections.push(statement);
      return load && misplaced('`connection` belongs outside the loads.');
    case 'review in':
      spec.reviewFolders.push(statement);
      return load && misplaced('`review in` belongs outside the loads.');
    default:
      load?.clauses.push(statement);
      return load || statement.kind === 'unknown' ? undefined : misplaced('A clause belongs inside `load name { … }`.');
  }
}

function openLoad(spec: SpecTree): LoadNode | undefined {
  const load = spec.loads.at(-1);
  return load?.closed ? undefined : load;
}

function endOpenLoad(spec: SpecTree, end: number): void {
  const load = openLoad(spec);
  if (!load) return;
  load.end = end;
  if (load.header.broken) return;
  spec.problems.push({ start: load.header.start, end: load.header.end, message: 'This load has no closing `}`.' });
}
