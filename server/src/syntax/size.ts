import { SPEC_LIMITS } from '../limits';
import { number } from '../words';
import type { LogicalLine } from './lines';
import { spanOf, T } from './tokens';
import type { SyntaxProblem } from './tree';

const { characters, loads, clauses, tokens, nesting, depth } = SPEC_LIMITS;
const SPLIT = 'Split it into several specs, which may share a warehouse.';

export const TOO_LONG = `This spec is longer than the limit of ${number(characters)} characters. ${SPLIT}`;
export const TOO_DEEP = `This clause is nested too deeply: the limits are ${nesting} levels of brackets and a chain of ${depth} operators. Split it into computed columns, or use \`in (…)\`.`;

/** Where a spec passes a limit on its size. Such a spec is not read at all, which keeps the editor quick. */
export function problemOfSize(text: string, lines: LogicalLine[]): SyntaxProblem | undefined {
  if (text.length > characters) return { start: 0, end: 0, message: TOO_LONG };
  const at = (line: LogicalLine | undefined, message: string): SyntaxProblem | undefined =>
    line?.[0]?.[0] && { ...spanOf(line[0][0]), message };
  return (
    at(
      lines.filter((line) => line[0]?.[0]?.tokenType === T.load)[loads],
      `This spec has more loads than the limit of ${number(loads)}. ${SPLIT}`,
    ) ??
    at(lines[clauses], `This spec has more clauses than the limit of ${number(clauses)}. ${SPLIT}`) ??
    at(
      lines.find((line) => line.flat().length > tokens),
      `This clause is longer than the limit of ${number(tokens)} words and signs. Put a long list into a file, and \`link\` to its load.`,
    )
  );
}
