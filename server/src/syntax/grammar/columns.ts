import type { Name } from '../expression';
import { AnyName, contentOf, QuotedName, spanOf, T, Text } from '../tokens';
import type { ColumnOption, LinkPair, Literal, StatementBody } from '../tree';
import { SourceParser, type WithoutSpan } from './sources';
import type { NameRole } from './tolerant';

/** The clauses that say what a row is made of: its key, date, links and columns. */
export abstract class ColumnParser extends SourceParser {
  protected readonly key = this.RULE('key', (): StatementBody => {
    this.CONSUME(T.key);
    return { kind: 'key', parts: this.listOf((n) => this.subrule(n, this.keyPart)) };
  });

  private readonly keyPart = this.RULE('keyPart', () => {
    const optional = this.OPTION({ GATE: () => this.isNext(AnyName, 2), DEF: () => this.CONSUME(T.optional) });
    const name = this.columnName();
    return name && { name, optional: !!optional };
  });

  protected readonly date = this.RULE('date', (): StatementBody => {
    this.CONSUME(T.date);
    const column = this.columnName();
    const lookback = this.OPTION(() => {
      const word = this.CONSUME(T.lookback);
      const amount = this.SUBRULE(this.number, { ARGS: ['a time such as `3 days`, or a number'] });
      const unit = this.OPTION1(() => this.nameOf(this.CONSUME(AnyName), 'duration'));
      return { amount, unit, ...this.spanFrom(word) };
    });
    return { kind: 'date', column, lookback };
  });

  protected readonly link = this.RULE('link', (): StatementBody => {
    this.CONSUME(T.link);
    const wanted = 'a name for the link';
    const lacksName = this.isNext(T.to) && !this.isNext(T.to, 2);
    if (lacksName) this.gap(wanted);
    const name = this.OPTION({
      GATE: () => !lacksName,
      DEF: () => this.SUBRULE(this.name, { ARGS: ['new name', wanted] }),
    });
    this.expect('to');
    const table = this.SUBRULE1(this.name, { ARGS: ['table', 'a table'] });
    this.expect('on');
    return { kind: 'link', name, table, on: this.listOf((n) => this.subrule(n, this.linkPair)) };
  });

  private readonly linkPair = this.RULE('linkPair', (): LinkPair | undefined => {
    const own = this.columnName();
    const pair = this.OPTION(() => {
      this.CONSUME(T['=']);
      return { other: this.SUBRULE1(this.name, { ARGS: ['linked column', 'a column of the linked table'] }) };
    });
    return own && { own, other: own, ...pair };
  });

  protected readonly column = this.RULE('column', (): StatementBody => {
    this.CONSUME(T.column);
    const name = this.columnName('source column');
    const type = this.OPTION({
      GATE: () => ![T.required, T.optional, T.untracked, T.format, T.from].some((word) => this.isNext(word)),
      DEF: () => this.SUBRULE(this.typeName),
    });
    const value = this.OPTION1(() => this.CONSUME(T['=']) && this.SUBRULE(this.expression));
    const options: ColumnOption[] = [];
    this.MANY({ GATE: () => !value, DEF: () => options.push(this.SUBRULE(this.columnOption)) });
    return value ? { kind: 'computed', name, type, value } : { kind: 'column', name, type, options };
  });

  private readonly columnOption = this.RULE('columnOption', (): ColumnOption => {
    const first = this.LA(1);
    const option = this.OR<WithoutSpan<ColumnOption>>([
      { ALT: () => ({ name: this.OR1(this.keywords(['required', 'optional', 'untracked'])).value }) },
      {
        ALT: () =>
          this.CONSUME(T.format) && { name: 'format', texts: this.SUBRULE(this.texts, { ARGS: ['a format'] }) },
      },
      { ALT: () => this.CONSUME(T.from) && { name: 'from', texts: this.listOf((n) => this.subrule(n, this.header)) } },
    ]);
    return { ...option, ...this.spanFrom(first) };
  });

  private readonly header = this.RULE('header', (): Literal<string> | undefined => {
    const token = this.acceptAny(QuotedName, Text);
    return token ? { ...spanOf(token), value: contentOf(token) } : this.gap('a header in double quotes');
  });

  protected readonly ignore = this.RULE('ignore', (): StatementBody => {
    this.CONSUME(T.ignore);
    const items = this.listOf((n) => this.subrule(n, this.ignored));
    return { kind: 'ignore', columns: items.filter((item) => item !== 'others'), others: items.includes('others') };
  });

  private readonly ignored = this.RULE('ignored', () =>
    this.OR<Name | 'others' | undefined>({
      DEF: [{ ALT: () => this.CONSUME(T.others) && 'others' }, { ALT: () => this.columnName('source column') }],
      IGNORE_AMBIGUITIES: true,
    }),
  );

  protected columnName(role: NameRole = 'column'): Name | undefined {
    return this.SUBRULE(this.name, { ARGS: [role, 'a column name'] });
  }
}
