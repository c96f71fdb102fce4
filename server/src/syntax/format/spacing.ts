import { tokenMatcher, type IToken, type TokenType } from 'chevrotain';
import type { NameRole } from '../grammar/tolerant';
import type { ParsedLine } from '../parse';
import { readStatement } from '../statement';
import { keywordOf, Numeral, QuotedName, Sign, T, Text, Word } from '../tokens';

/** A token as the formatter writes it. */
export interface Piece {
  token: IToken;
  text: string;
  /** Whether a space parts it from the piece before it, where both stand on one line. */
  isSpaced: boolean;
  bracket?: 'opens' | 'closes';
}

const TIGHT_BEFORE = [T[','], T[')'], T[']'], T['.'], T['::'], T[':']];
const TIGHT_AFTER = [T['('], T['['], T['.'], T['::'], T[':']];
const TAKES_BRACKET = [Word, T.cast, T.try_cast, T.varying, T.precision];
// prettier-ignore
const ENDS_OPERAND = [
  Numeral, Text, Word, QuotedName, T[')'], T[']'], T.null, T.true, T.false, T.current_date, T.current_timestamp,
  T.end, T.isnull, T.notnull, T.zone, T.precision, T.varying,
];

/** The tokens of a statement that has no syntax error. Keywords and types go to lower case; names stay as they are. */
export function piecesOf({ tokens, statement }: ParsedLine): Piece[] {
  // No keyword is reserved everywhere, so only the grammar knows which words are names.
  const roles: ReadonlyMap<IToken, NameRole> = readStatement(tokens)?.roles ?? new Map();
  const is = (token: IToken | undefined, types: TokenType[]): boolean =>
    token !== undefined && !roles.has(token) && types.some((type) => tokenMatcher(token, type));
  const endsOperand = (token: IToken | undefined): boolean =>
    token !== undefined && (roles.has(token) || is(token, ENDS_OPERAND));

  const isSpaced = (token: IToken, index: number): boolean => {
    const previous = tokens[index - 1];
    if (!previous || is(token, TIGHT_BEFORE) || is(previous, TIGHT_AFTER)) return false;
    // Two minus signs together would start a comment.
    if (is(previous, [Sign]) && !endsOperand(tokens[index - 2])) return is(token, [Sign]);
    if (is(token, [T['(']])) return !roles.has(previous) && !is(previous, TAKES_BRACKET);
    // A text of several lines that runs into a bracket would be read as left open.
    if (is(token, [T['[']])) return !endsOperand(previous) || /[\r\n]/.test(previous.image);
    return !(statement.kind === 'limit' && is(token, [T['%']]));
  };

  return tokens.map((token, index): Piece => {
    const role = roles.get(token);
    const isLowered = role ? role === 'type' && !tokenMatcher(token, QuotedName) : keywordOf(token) !== '';
    const opens = is(token, [T['('], T['['], T.case]);
    return {
      token,
      text: isLowered ? token.image.toLowerCase() : token.image,
      isSpaced: isSpaced(token, index),
      bracket: opens ? 'opens' : is(token, [T[')'], T[']'], T.end]) ? 'closes' : undefined,
    };
  });
}
