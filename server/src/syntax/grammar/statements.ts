import { EOF, type IOrAlt, type IToken } from 'chevrotain';
import { STRATEGY_WORDS } from '../keywords';
import { T } from '../tokens';
import type { StatementBody } from '../tree';
import { RuleParser } from './rules';
import type { Gap, NameRole } from './tolerant';

export interface Reading {
  body: StatementBody;
  gaps: Gap[];
  /** The first token that the statement has no place for. */
  rest?: IToken;
  roles: ReadonlyMap<IToken, NameRole>;
}

/** Reads one logical line. A new clause is a rule in one of these classes, an entry in `statements`, a kind in `tree.ts` and a word in `keywords.ts`. */
export class StatementParser extends RuleParser {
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
}
