import type { IOrAlt, ParserMethod, TokenType } from 'chevrotain';
import { SPEC_LIMITS } from '../../limits';
import type { BinaryOperator, Expression } from '../expression';
import { Comparison, Concatenation, Numeral, Power, Product, Sign, spanOf, T, Text } from '../tokens';
import { CallParser } from './calls';

type Rule = ParserMethod<[], Expression>;

const SYNONYMS: Record<string, BinaryOperator> = { '!=': '<>', '==': '=', '**': '^' };

/** The operators, from the loosest to the tightest, as PostgreSQL and DuckDB rank them. */
export abstract class ExpressionParser extends CallParser {
  protected readonly expression: Rule = this.binaryRule('expression', T.or, () => this.conjunction);
  private readonly conjunction: Rule = this.binaryRule('conjunction', T.and, () => this.test);

  private readonly test: Rule = this.RULE('test', (): Expression => {
    let operand = this.SUBRULE(this.comparison);
    this.MANY(() => {
      operand = this.OR([
        { ALT: () => this.SUBRULE(this.is, { ARGS: [operand] }) },
        { ALT: () => this.CONSUME(T.isnull) && this.isTest(operand, false, 'null') },
        { ALT: () => this.CONSUME(T.notnull) && this.isTest(operand, true, 'null') },
        { ALT: () => this.SUBRULE(this.compared, { ARGS: [operand] }) },
      ]);
    });
    return operand;
  });

  private readonly is = this.RULE('is', (operand: Expression): Expression => {
    this.CONSUME(T.is);
    const negated = !!this.accept(T.not);
    const tests = ['null', 'true', 'false'] as const;
    const test = this.OPTION(() => this.OR(this.keywords(tests)).value);
    const other = this.OPTION1({
      GATE: () => !test,
      DEF: () => {
        this.CONSUME(T.distinct);
        this.expect('from');
        return this.SUBRULE(this.comparison);
      },
    });
    if (other) return this.binary(operand, negated ? 'is not distinct from' : 'is distinct from', other);
    if (!test) this.gap('`null`, `true`, `false` or `distinct from`', [...tests, 'not', 'distinct']);
    return this.isTest(operand, negated, test ?? 'null');
  });

  private readonly comparison: Rule = this.RULE('comparison', (): Expression => {
    const left = this.SUBRULE(this.match);
    return this.OPTION(() => this.SUBRULE(this.compared, { ARGS: [left] })) ?? left;
  });

  private readonly compared = this.RULE('compared', (left: Expression): Expression => {
    const comparison = this.binary(left, this.CONSUME(Comparison).image, this.SUBRULE(this.match));
    // `0 < x < 9` would compare a truth value with 9, and fire on the wrong rows without a word.
    if (this.isNext(Comparison)) this.gap('`and` between two comparisons');
    return comparison;
  });

  private readonly match: Rule = this.RULE('match', (): Expression => {
    const operand = this.SUBRULE(this.concatenation);
    const negated = !!this.accept(T.not);
    const match = this.OPTION(() =>
      this.OR([
        { ALT: () => this.SUBRULE(this.between, { ARGS: [operand, negated] }) },
        { ALT: () => this.SUBRULE(this.in, { ARGS: [operand, negated] }) },
        { ALT: () => this.SUBRULE(this.like, { ARGS: [operand, negated] }) },
        { ALT: () => this.SUBRULE(this.similar, { ARGS: [operand, negated] }) },
      ]),
    );
    if (negated && !match) this.gap('`between`, `in`, `like` or `ilike`', ['between', 'in', 'like', 'ilike']);
    return match ?? operand;
  });

  private readonly between = this.RULE('between', (operand: Expression, negated: boolean): Expression => {
    this.CONSUME(T.between);
    const low = this.SUBRULE(this.concatenation);
    this.expect('and');
    const high = this.SUBRULE1(this.concatenation);
    return { kind: 'between', negated, operand, low, high, ...this.spanFrom(operand) };
  });

  private readonly in = this.RULE('in', (operand: Expression, negated: boolean): Expression => {
    this.CONSUME(T.in);
    this.expect('(');
    const items = this.SUBRULE(this.expressions);
    this.expect(')', '`,` or `)`');
    return { kind: 'in', negated, operand, items, ...this.spanFrom(operand) };
  });

  private readonly like = this.RULE('like', (operand: Expression, negated: boolean): Expression => {
    const operator = this.OR(this.keywords(['like', 'ilike'])).value;
    const pattern = this.SUBRULE(this.concatenation);
    const escape = this.OPTION(() => this.CONSUME(T.escape) && this.SUBRULE1(this.concatenation));
    return { kind: 'like', operator, negated, operand, pattern, escape, ...this.spanFrom(operand) };
  });

  private readonly similar = this.RULE('similar', (operand: Expression, negated: boolean): Expression => {
    const operator = this.LA(1);
    this.OR([
      { ALT: () => this.CONSUME(T['~']) },
      { ALT: () => this.CONSUME(T['!~']) },
      { ALT: () => this.CONSUME(T.similar) && this.expect('to') },
    ]);
    const pattern = this.SUBRULE(this.concatenation);
    const name = operator.image.endsWith('~') ? 'regexp_matches' : 'regexp_full_match';
    const call = this.callOf(name, spanOf(operator), [operand, pattern], operand);
    if (negated === (operator.image === '!~')) return call;
    return { kind: 'unary', operator: 'not', operand: call, ...this.spanFrom(operand) };
  });

  protected readonly concatenation: Rule = this.binaryRule('concatenation', Concatenation, () => this.sum);
  private readonly sum: Rule = this.binaryRule('sum', Sign, () => this.product);
  private readonly product: Rule = this.binaryRule('product', Product, () => this.power);
  private readonly power: Rule = this.binaryRule('power', Power, () => this.zoned);

  private readonly zoned: Rule = this.RULE('zoned', (): Expression => {
    let operand = this.SUBRULE(this.prefixed);
    this.MANY(() => {
      const at = spanOf(this.CONSUME(T.at));
      this.expect('time');
      this.expect('zone');
      operand = this.callOf('timezone', at, [this.SUBRULE1(this.prefixed), operand], operand);
    });
    return operand;
  });

  private readonly prefixed: Rule = this.RULE('prefixed', (): Expression => {
    const first = this.LA(1);
    const unary = (operator: '-' | '+' | 'not', operand: Expression): Expression => ({
      kind: 'unary',
      operator,
      operand,
      ...this.spanFrom(first),
    });
    // Whatever stands inside something else comes by here.
    if (this.nesting++ > SPEC_LIMITS.nesting) throw new RangeError('Nested too deeply');
    const operand = this.OR([
      { ALT: () => this.CONSUME(T.not) && unary('not', this.SUBRULE(this.test)) },
      { ALT: () => unary(this.CONSUME(Sign).image === '-' ? '-' : '+', this.SUBRULE(this.prefixed)) },
      { GATE: () => !this.startsMessage(), ALT: () => this.SUBRULE(this.postfixed) },
      { ALT: () => this.missing('a value') },
    ]);
    this.nesting--;
    return operand;
  });

  private readonly postfixed: Rule = this.RULE('postfixed', (): Expression => {
    let operand = this.SUBRULE(this.operand);
    this.MANY(() => {
      operand = this.OR([
        { ALT: () => this.CONSUME(T['::']) && this.SUBRULE(this.castTo, { ARGS: [operand, false] }) },
        { ALT: () => this.SUBRULE(this.index, { ARGS: [operand] }) },
      ]);
    });
    return operand;
  });

  private readonly index = this.RULE('index', (operand: Expression): Expression => {
    const open = spanOf(this.CONSUME(T['[']));
    const index = this.SUBRULE(this.expression);
    const last = this.OPTION(() => this.CONSUME(T[':']) && this.SUBRULE1(this.expression));
    this.expect(']');
    if (last) return this.callOf('array_slice', open, [operand, index, last], operand);
    return { kind: 'index', operand, index, ...this.spanFrom(operand) };
  });

  /** Words that are not reserved are told from names by what follows them. */
  private readonly operands: IOrAlt<Expression>[] = [
    { ALT: () => this.SUBRULE(this.literal) },
    { ALT: () => this.SUBRULE(this.parenthesized) },
    { ALT: () => this.SUBRULE(this.list) },
    { ALT: () => this.SUBRULE(this.caseExpression) },
    { GATE: () => this.isNext(T['('], 2), ALT: () => this.SUBRULE(this.cast) },
    {
      GATE: () => [Numeral, Text, T['(']].some((type) => this.isNext(type, 2)),
      ALT: () => this.SUBRULE(this.interval),
    },
    { GATE: () => this.startsCall('extract'), ALT: () => this.SUBRULE(this.extract) },
    { GATE: () => this.startsCall('position'), ALT: () => this.SUBRULE(this.position) },
    { GATE: () => this.startsCall('trim'), ALT: () => this.SUBRULE(this.trim) },
    { GATE: () => this.isNext(T['('], 2), ALT: () => this.SUBRULE(this.call) },
    { GATE: () => this.startsTypedLiteral(), ALT: () => this.SUBRULE(this.typedLiteral) },
    { ALT: () => this.SUBRULE(this.reference) },
  ];

  private readonly operand: Rule = this.RULE('operand', () =>
    this.OR({ DEF: this.operands, IGNORE_AMBIGUITIES: true }),
  );

  /** In `when message '…'` the condition is missing: that is no column called `message`. */
  private startsMessage(): boolean {
    return this.isNext(T.message) && this.isNext(Text, 2);
  }

  private binaryRule(name: string, operator: TokenType, tighter: () => Rule): Rule {
    return this.RULE(name, (): Expression => {
      let left = this.SUBRULE(tighter());
      this.MANY(() => {
        left = this.binary(left, this.CONSUME(operator).image.toLowerCase(), this.SUBRULE1(tighter()));
      });
      return left;
    });
  }

  private binary(left: Expression, spelling: string, right: Expression): Expression {
    const operator = SYNONYMS[spelling] ?? (spelling as BinaryOperator);
    return { kind: 'binary', operator, left, right, ...this.spanFrom(left) };
  }

  private isTest(operand: Expression, negated: boolean, test: 'null' | 'true' | 'false'): Expression {
    return { kind: 'is', negated, operand, test, ...this.spanFrom(operand) };
  }
}
