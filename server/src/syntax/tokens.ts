import { createToken, Lexer, type CustomPatternMatcherFunc, type IToken, type TokenType } from 'chevrotain';
import { SPEC_LIMITS } from '../limits';
import type { Span } from './expression';
import { KEYWORDS, RESERVED_WORDS, type Keyword } from './keywords';

/** Chevrotain takes plain objects. `createToken` would work out each one's categories, which the lexer does again for all. */
function member(name: string, pattern: TokenType['PATTERN'], categories: TokenType[]): TokenType {
  return { name, PATTERN: pattern, CATEGORIES: categories };
}

function category(name: string, ...categories: TokenType[]): TokenType {
  return member(name, Lexer.NA, categories);
}

/** Chevrotain drops a pattern's `u` flag, so patterns with Unicode classes are run from here. */
function unicode(pattern: RegExp): CustomPatternMatcherFunc {
  return (text, offset) => {
    pattern.lastIndex = offset;
    return pattern.exec(text);
  };
}

/** Whatever can be a name where only a name can stand: any word at all, or a name in double quotes. */
export const AnyName = category('AnyName');
/** The names that an expression can hold: all but SQL's reserved words. */
export const FreeName = category('FreeName', AnyName);
export const Text = category('Text');
export const QuotedName = category('QuotedName', FreeName);
export const Comparison = category('Comparison');
export const Concatenation = category('Concatenation');
export const Sign = category('Sign');
export const Product = category('Product');
export const Power = category('Power');

export const Space = createToken({ name: 'Space', pattern: /[^\S\r\n]+/, group: Lexer.SKIPPED });
export const LineBreak = createToken({ name: 'LineBreak', pattern: /\r\n?|\n/ });
export const Comment = createToken({ name: 'Comment', pattern: /--[^\r\n]*/, group: 'comments' });
export const Numeral = createToken({
  name: 'Numeral',
  pattern: /(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?/,
});
export const Word = createToken({
  name: 'Word',
  pattern: unicode(/[\p{L}_][\p{L}\p{M}\p{N}_]*/uy),
  categories: FreeName,
  line_breaks: false,
});

// A text may hold line breaks, but one whose "closing" quote runs into a word has met the start of another text.
// Reading it as left open keeps one forgotten quote from turning the rest of the spec inside out.
const ClosedText = createToken({
  name: 'ClosedText',
  pattern: /'[^'\r\n]*(?:''[^'\r\n]*)*'(?!')|'[^']*(?:''[^']*)*'(?=[\s),\]}|:=<>!]|--|(?![^]))/,
  categories: Text,
});
export const OpenText = createToken({ name: 'OpenText', pattern: /'[^\r\n]*/, categories: Text });
const ClosedName = createToken({
  name: 'ClosedName',
  pattern: /"[^"\r\n]*(?:""[^"\r\n]*)*"(?!")/,
  categories: QuotedName,
});
export const OpenName = createToken({ name: 'OpenName', pattern: /"[^\r\n]*/, categories: QuotedName });
export const Stray = createToken({ name: 'Stray', pattern: unicode(/[^]/uy), line_breaks: false });

/** Longer symbols stand before those that they start with. */
const SYMBOLS = {
  '->>': [Concatenation],
  '->': [Concatenation],
  '||': [Concatenation],
  '<>': [Comparison],
  '!=': [Comparison],
  '<=': [Comparison],
  '>=': [Comparison],
  '==': [Comparison],
  '=': [Comparison],
  '<': [Comparison],
  '>': [Comparison],
  '**': [Power],
  '^': [Power],
  '//': [Product],
  '/': [Product],
  '*': [Product],
  '%': [Product],
  '+': [Sign],
  '-': [Sign],
  '!~': [],
  '~': [],
  '::': [],
  ':': [],
  '.': [],
  ',': [],
  '(': [],
  ')': [],
  '[': [],
  ']': [],
  '{': [],
  '}': [],
} satisfies Record<string, TokenType[]>;

export type Spelling = Keyword | keyof typeof SYMBOLS;

const symbols = Object.entries(SYMBOLS).map(([name, categories]) => member(name, name, categories));
const keywords = new Map<string, TokenType>(
  KEYWORDS.map((word) => [word, category(word.toUpperCase(), RESERVED_WORDS.has(word) ? AnyName : FreeName)]),
);

/** The token type of each keyword and symbol, by its spelling. */
export const T = Object.fromEntries(
  [...symbols, ...keywords.values()].map((type) => [type.name.toLowerCase(), type]),
) as Record<Spelling, TokenType>;

const lexed = [Space, Word, LineBreak, Comment, Numeral, ClosedText, OpenText, ClosedName, OpenName, ...symbols, Stray];
const categories = [AnyName, FreeName, Text, QuotedName, Comparison, Concatenation, Sign, Product, Power];
export const VOCABULARY: TokenType[] = [...lexed, ...keywords.values(), ...categories];

// Safe mode leaves out an analysis of the patterns that takes longer than lexing a spec does.
const lexer = new Lexer(VOCABULARY, { positionTracking: 'onlyOffset', safeMode: true, skipValidations: true });

/** Every character is white space, or in a comment or a token: what fits nothing else is `Stray`. A spec that is too long has none. */
export function tokenize(text: string): { tokens: IToken[]; comments: IToken[] } {
  const { tokens, groups } = lexer.tokenize(text.length > SPEC_LIMITS.characters ? '' : text);
  return {
    tokens: tokens.map((token) => {
      const keyword = token.tokenType === Word ? keywords.get(token.image.toLowerCase()) : undefined;
      return keyword ? retype(token, keyword) : token;
    }),
    comments: groups['comments'] ?? [],
  };
}

export function retype(token: IToken, tokenType: TokenType): IToken {
  return { ...token, tokenType, tokenTypeIdx: tokenType.tokenTypeIdx ?? 0 };
}

/** The keyword that a token is, in lower case; empty for any other token. */
export function keywordOf(token: IToken | undefined): string {
  const word = token?.image.toLowerCase() ?? '';
  return keywords.has(word) ? word : '';
}

export function spanOf(token: IToken): Span {
  return { start: token.startOffset, end: token.startOffset + token.image.length };
}

/** A text or a name without its quotes. */
export function contentOf({ image, tokenType }: IToken): string {
  const quote = image[0];
  if (quote !== "'" && quote !== '"') return image;
  const isOpen = tokenType === OpenText || tokenType === OpenName;
  return image.slice(1, isOpen ? undefined : -1).replaceAll(quote + quote, quote);
}
