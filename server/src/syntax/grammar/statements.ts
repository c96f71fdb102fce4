import { EOF, type IOrAlt, type IToken } from 'chevrotain';
import type { Expression, Name } from '../expression';
import { listOfWords, PERIODS, RULE_ACTIONS, STRATEGY_WORDS } from '../keywords';
import { AnyName, contentOf, QuotedName, spanOf, T, Text } from '../tokens';
import type { ColumnOption, LinkPair, Literal, StatementBody } from '../tree';
import { SourceParser, type WithoutSpan } from './sources';
import type { Gap, NameRole } from './tolerant';

const GUARDS = ['deletes', 'trapped', 'age'];

export interface Reading {
  body: StatementBody;
  gaps: Gap[];
  /** The first token that the statement has no place for. */
  rest?: IToken;
  roles: ReadonlyMap<IToken, NameRole>;
}

/** Reads one logical line. A new clause is a rule here, a kind in `tree.ts` and a word in `keywords.ts`. */
export class StatementParser extends SourceParser {
  constructor(validate = false) {
    super(validate);
    this.performSelfAnalysis();
  }

  read(tokens: IToken[]): Reading {
    this.input = [...tokens];
    this.gaps = [];
    this.nesting = 0;
    this.roles = new Map();
    return this.line();
  }

  private readonly statements: IOrAlt<StatementBody>[] = [
    { ALT: () => this.SUBRULE(this.warehouse) },
    { ALT: () => this.SUBRULE(this.connection) },
    { ALT: () => this.SUBRULE(this.reviewIn) },
    { ALT: () => this.SUBRULE(this.load) },
    { ALT: () => this.CONSUME(T['}']) && { kind: 'end of load' } },
    { ALT: () => this.CONSUME(T.from) && { kind: 'from', source: this.SUBRULE(this.source) } },
    { ALT: () => this.SUBRULE(this.keysFrom) },
    { ALT: () => this.SUBRULE(this.strategy) },
    { ALT: () => this.SUBRULE(this.key) },
    { ALT: () => this.SUBRULE(this.date) },
    { ALT: () => this.SUBRULE(this.link) },
    { ALT: () => this.SUBRULE(this.column) },
    { ALT: () => this.SUBRULE(this.ignore) },
    { ALT: () => this.SUBRULE(this.fix) },
    { ALT: () => this.SUBRULE(this.rule) },
    { ALT: () => this.CONSUME(T.delete) && { kind: 'delete when', when: this.SUBRULE(this.condition) } },
    { ALT: () => this.SUBRULE(this.duplicates) },
    { ALT: () => this.SUBRULE(this.keepHistory) },
    { ALT: () => this.SUBRULE(this.limit) },
    { ALT: () => this.SUBRULE(this.reconcile) },
    { ALT: () => this.SUBRULE(this.backfill) },
    { ALT: () => this.SUBRULE(this.publish) },
    { ALT: () => ({ kind: 'unknown' }) },
  ];

  private readonly line = this.RULE('line', (): Reading => {
    const body = this.OR(this.statements);
    return { body, gaps: this.gaps, roles: this.roles, rest: this.isNext(EOF) ? undefined : this.LA(1) };
  });

  private readonly warehouse = this.RULE('warehouse', (): StatementBody => {
    this.CONSUME(T.warehouse);
    return { kind: 'warehouse', path: this.SUBRULE(this.text, { ARGS: ['a path'] }) };
  });

  private readonly reviewIn = this.RULE('reviewIn', (): StatementBody => {
    this.CONSUME(T.review);
    this.expect('in');
    return { kind: 'review in', path: this.SUBRULE(this.text, { ARGS: ['a folder'] }) };
  });

  private readonly load = this.RULE('load', (): StatementBody => {
    this.CONSUME(T.load);
    const name = this.SUBRULE(this.name, { ARGS: ['new name', 'a name for the load'] });
    this.expect('{');
    return { kind: 'load', name };
  });

  private readonly keysFrom = this.RULE('keysFrom', (): StatementBody => {
    this.CONSUME(T.keys);
    this.expect('from');
    return { kind: 'keys from', source: this.SUBRULE(this.source) };
  });

  private readonly strategy = this.RULE('strategy', (): StatementBody => {
    this.CONSUME(T.strategy);
    const strategy = this.oneOf(STRATEGY_WORDS);
    const by = this.OPTION({
      GATE: () => strategy?.value === 'replace',
      DEF: () => this.CONSUME(T.by) && this.SUBRULE(this.expressions),
    });
    return { kind: 'strategy', strategy, by: by ?? [] };
  });

  private readonly key = this.RULE('key', (): StatementBody => {
    this.CONSUME(T.key);
    return { kind: 'key', parts: this.listOf((n) => this.subrule(n, this.keyPart)) };
  });

  private readonly keyPart = this.RULE('keyPart', () => {
    const optional = this.OPTION({ GATE: () => this.isNext(AnyName, 2), DEF: () => this.CONSUME(T.optional) });
    const name = this.columnName();
    return name && { name, optional: !!optional };
  });

  private readonly date = this.RULE('date', (): StatementBody => {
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

  private readonly link = this.RULE('link', (): StatementBody => {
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

  private readonly column = this.RULE('column', (): StatementBody => {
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

  private readonly ignore = this.RULE('ignore', (): StatementBody => {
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

  private readonly fix = this.RULE('fix', (): StatementBody => {
    this.CONSUME(T.fix);
    const column = this.columnName();
    this.expect('=');
    const value = this.SUBRULE(this.expression);
    const when = this.OPTION(() => this.CONSUME(T.when) && this.SUBRULE1(this.expression));
    return { kind: 'fix', column, value, when };
  });

  private readonly rule = this.RULE('rule', (): StatementBody => {
    const action = this.OR(this.keywords(RULE_ACTIONS)).value;
    const wanted = 'a name for the rule';
    if (this.isNext(T.when)) this.gap(wanted);
    const name = this.OPTION({
      GATE: () => !this.isNext(T.when),
      DEF: () => this.SUBRULE(this.name, { ARGS: ['new name', wanted] }),
    });
    const when = this.SUBRULE(this.condition);
    const message = this.OPTION1(() => this.CONSUME(T.message) && this.SUBRULE(this.text, { ARGS: ['the message'] }));
    return { kind: 'rule', action, name, when, message };
  });

  private readonly condition = this.RULE('condition', (): Expression => {
    this.expect('when');
    return this.SUBRULE(this.expression);
  });

  private readonly duplicates = this.RULE('duplicates', (): StatementBody => {
    this.CONSUME(T.duplicates);
    this.expect('keep');
    return { kind: 'duplicates', keep: this.oneOf(['first', 'last'])?.value };
  });

  private readonly keepHistory = this.RULE('keepHistory', (): StatementBody => {
    this.CONSUME(T.keep);
    this.expect('history');
    return { kind: 'keep history' };
  });

  private readonly limit = this.RULE('limit', (): StatementBody => {
    this.CONSUME(T.limit);
    return this.OPTION(() => this.SUBRULE(this.age)) ?? this.SUBRULE(this.share);
  });

  private readonly age = this.RULE('age', (): StatementBody => {
    this.CONSUME(T.age);
    const amount = this.SUBRULE(this.number, { ARGS: ['a time such as `26 hours`'] });
    const unit = this.SUBRULE(this.name, { ARGS: ['duration', 'a unit such as `hours`'] });
    return { kind: 'limit age', amount, unit };
  });

  private readonly share = this.RULE('share', (): StatementBody => {
    const guard = this.OPTION(() => this.OR(this.keywords(['deletes', 'trapped'])).value);
    if (!guard) this.gap(listOfWords(GUARDS), GUARDS);
    const percent = this.SUBRULE(this.number, { ARGS: ['a percentage such as `20%`'] });
    this.expect('%');
    return { kind: 'limit', guard, percent };
  });

  private readonly reconcile = this.RULE('reconcile', (): StatementBody => {
    this.CONSUME(T.reconcile);
    const by = this.OPTION(() => this.CONSUME(T.by) && this.SUBRULE(this.expressions));
    const sums = this.OPTION1(
      () =>
        this.CONSUME(T.sum) && this.listOf((n) => this.subrule(n, this.name, { ARGS: ['column', 'a column name'] })),
    );
    return { kind: 'reconcile', by: by ?? [], sums: sums ?? [] };
  });

  private readonly backfill = this.RULE('backfill', (): StatementBody => {
    this.CONSUME(T.backfill);
    this.expect('by');
    const column = this.columnName();
    const every = this.OPTION(
      () => this.CONSUME(T.every) && this.SUBRULE1(this.name, { ARGS: ['period', listOfWords(PERIODS)] }),
    );
    return { kind: 'backfill', column, every };
  });

  private columnName(role: NameRole = 'column'): Name | undefined {
    return this.SUBRULE(this.name, { ARGS: [role, 'a column name'] });
  }
}
