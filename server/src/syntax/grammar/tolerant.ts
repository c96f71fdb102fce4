import { EmbeddedActionsParser, EOF, tokenMatcher, type IOrAlt, type IToken, type TokenType } from 'chevrotain';
import type { Name, Span } from '../expression';
import { listOfWords, type Keyword } from '../keywords';
import { AnyName, contentOf, Numeral, spanOf, T, Text, VOCABULARY, type Spelling } from '../tokens';
import type { Literal } from '../tree';
import { LazyLookahead } from './lazy-lookahead';

/** What a name stands for, by its place in the grammar. */
export type NameRole =
  | 'new name'
  | 'column'
  | 'source column'
  | 'type'
  | 'value'
  | 'unit'
  | 'table'
  | 'connection'
  | 'remote table'
  | 'linked column'
  | 'duration'
  | 'period';

/** A place where the grammar wanted something else. `found` is absent at the end of the line. */
export interface Gap {
  wanted: string;
  found?: IToken;
  /** Where `wanted` is a choice of keywords. */
  keywords?: readonly string[];
}

/** Chevrotain numbers the calls in a rule; these numbers are beyond the ones that the rules write out. */
const CALL_NUMBERS = new Map(VOCABULARY.map((type, index) => [type, index + 10]));

/**
 * The base of a grammar that never gives up: where a part is absent it notes a gap and goes on without it.
 * Chevrotain's own recovery would drop a half-written clause whole, or invent tokens for it.
 */
export abstract class TolerantParser extends EmbeddedActionsParser {
  protected gaps: Gap[] = [];
  /** How many operands are open. */
  protected nesting = 0;
  protected roles = new Map<IToken, NameRole>();

  constructor(validate: boolean) {
    super(VOCABULARY, {
      maxLookahead: 1,
      lookaheadStrategy: new LazyLookahead({ maxLookahead: 1 }),
      skipValidations: !validate,
    });
  }

  /** Takes the token if it is next. A rule may ask for each type once. */
  protected accept(type: TokenType): IToken | undefined {
    const number = CALL_NUMBERS.get(type) ?? 0;
    const take = (): IToken => this.consume(number, type);
    // One look decides this, so only the record of the grammar needs an option, which is slow to work out.
    if (this.RECORDING_PHASE) return void this.option(number, take);
    return this.isNext(type) ? take() : undefined;
  }

  protected acceptAny(...types: TokenType[]): IToken | undefined {
    const token = this.OPTION9(() => this.OR8(types.map((type) => ({ ALT: () => this.CONSUME8(type) }))));
    return this.ACTION(() => token);
  }

  protected expect(spelling: Spelling, wanted = `\`${spelling}\``): void {
    if (!this.accept(T[spelling])) this.gap(wanted);
  }

  protected gap(wanted: string, keywords?: readonly string[]): undefined {
    this.ACTION(() => this.gaps.push({ wanted, keywords, found: this.isNext(EOF) ? undefined : this.LA(1) }));
    return undefined;
  }

  /** An alternative for each of the keywords, for `OR`. */
  protected keywords<Word extends Keyword>(words: readonly Word[]): IOrAlt<Literal<Word>>[] {
    return words.map((value) => ({ ALT: () => ({ ...spanOf(this.consume(9, T[value])), value }) }));
  }

  protected oneOf<Word extends Keyword>(words: readonly Word[]): Literal<Word> | undefined {
    const orNone = { ALT: (): undefined => this.gap(listOfWords(words), words) };
    return this.OR9<Literal<Word> | undefined>([...this.keywords(words), orNone]);
  }

  /** One or more, with commas between them. */
  protected listOf<Item>(item: (number: number) => Item | undefined): Item[] {
    const items = [item(8)];
    this.MANY9(() => {
      this.CONSUME9(T[',']);
      items.push(item(9));
    });
    return items.filter((found) => found !== undefined);
  }

  protected isNext(type: TokenType, distance = 1): boolean {
    return tokenMatcher(this.LA(distance), type);
  }

  /** Where the last token that was taken ends. */
  protected get offset(): number {
    return spanOf(this.LA(0)).end;
  }

  protected spanFrom(first: Span | IToken): Span {
    if (this.RECORDING_PHASE) return { start: 0, end: 0 };
    return { start: 'start' in first ? first.start : first.startOffset, end: this.offset };
  }

  protected nameOf(token: IToken, role: NameRole): Name {
    this.ACTION(() => this.roles.set(token, role));
    return { text: contentOf(token), ...spanOf(token) };
  }

  protected readonly name = this.RULE('name', (role: NameRole, wanted: string): Name | undefined => {
    const token = this.accept(AnyName);
    return token ? this.nameOf(token, role) : this.gap(wanted);
  });

  protected readonly text = this.RULE('text', (wanted: string): Literal<string> | undefined => {
    const token = this.accept(Text);
    return token ? { ...spanOf(token), value: contentOf(token) } : this.gap(`${wanted} in single quotes`);
  });

  protected readonly number = this.RULE('number', (wanted: string): Literal<number> | undefined => {
    const token = this.accept(Numeral);
    return token ? { ...spanOf(token), value: Number(token.image.replaceAll('_', '')) } : this.gap(wanted);
  });
}
