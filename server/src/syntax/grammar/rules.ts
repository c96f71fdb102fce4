import type { Expression } from '../expression';
import { listOfWords, PERIODS, RULE_ACTIONS } from '../keywords';
import { T } from '../tokens';
import type { StatementBody } from '../tree';
import { ColumnParser } from './columns';

const GUARDS = ['deletes', 'trapped', 'age'];

/** The clauses that say what becomes of the rows: fixes, rules, guards, history and reconciliation. */
export abstract class RuleParser extends ColumnParser {
  protected readonly fix = this.RULE('fix', (): StatementBody => {
    this.CONSUME(T.fix);
    const column = this.columnName();
    this.expect('=');
    const value = this.SUBRULE(this.expression);
    const when = this.OPTION(() => this.CONSUME(T.when) && this.SUBRULE1(this.expression));
    return { kind: 'fix', column, value, when };
  });

  protected readonly rule = this.RULE('rule', (): StatementBody => {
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

  protected readonly condition = this.RULE('condition', (): Expression => {
    this.expect('when');
    return this.SUBRULE(this.expression);
  });

  protected readonly duplicates = this.RULE('duplicates', (): StatementBody => {
    this.CONSUME(T.duplicates);
    this.expect('keep');
    return { kind: 'duplicates', keep: this.oneOf(['first', 'last'])?.value };
  });

  protected readonly keepHistory = this.RULE('keepHistory', (): StatementBody => {
    this.CONSUME(T.keep);
    this.expect('history');
    return { kind: 'keep history' };
  });

  protected readonly limit = this.RULE('limit', (): StatementBody => {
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

  protected readonly reconcile = this.RULE('reconcile', (): StatementBody => {
    this.CONSUME(T.reconcile);
    const by = this.OPTION(() => this.CONSUME(T.by) && this.SUBRULE(this.expressions));
    const sums = this.OPTION1(
      () =>
        this.CONSUME(T.sum) && this.listOf((n) => this.subrule(n, this.name, { ARGS: ['column', 'a column name'] })),
    );
    return { kind: 'reconcile', by: by ?? [], sums: sums ?? [] };
  });

  protected readonly backfill = this.RULE('backfill', (): StatementBody => {
    this.CONSUME(T.backfill);
    this.expect('by');
    const column = this.columnName();
    const every = this.OPTION(
      () => this.CONSUME(T.every) && this.SUBRULE1(this.name, { ARGS: ['period', listOfWords(PERIODS)] }),
    );
    return { kind: 'backfill', column, every };
  });
}
