import { AGE_UNITS, listOfWords } from '../../syntax/keywords';
import { clausesOf, type StatementOf } from '../../syntax/tree';
import { isStandIn } from '../connections';
import { error, warning, withFix, withNearest, type Diagnostic } from '../diagnostic';
import { secondsIn, strategyOf } from '../lower';
import type { LoadScope } from '../scope';
import { usualNameOf } from '../types';
import { lacks } from './clauses';

/** What decides which rows a database is asked for: `date` and its `lookback`. */
export function* checkWatermark(load: LoadScope): Iterable<Diagnostic> {
  const { node, plan } = load;
  const word = clausesOf(node, 'strategy')[0]?.strategy;
  const isConnected = plan.upstream?.kind === 'database' && !isStandIn(plan.upstream.connection);
  if (isConnected && word?.value === 'append' && lacks(load, 'key') && lacks(load, 'date')) {
    const advice = 'Add a `date` or a `key`, or use `strategy replace`.';
    yield error('date-needed', word, `\`append\` cannot tell a database's new rows from those it has read. ${advice}`);
  }
  for (const clause of clausesOf(node, 'date')) if (!clause.broken) yield* checkLookback(load, clause);
}

function* checkLookback(load: LoadScope, { column, lookback }: StatementOf<'date'>): Iterable<Diagnostic> {
  if (!column || !lookback?.amount) return;
  const { amount, unit } = lookback;
  const type = load.find(column.text)?.type ?? '';
  const mismatch = (advice: string): Diagnostic =>
    error('invalid-lookback', lookback, `\`${column.text}\` is declared \`${usualNameOf(type)}\`, so ${advice}.`);
  const idleness = whyIdle(load);
  if (unit && secondsIn(unit) === undefined) {
    const message = `A lookback is counted in ${listOfWords(AGE_UNITS)}.`;
    yield withNearest(error('invalid-lookback', unit, message), unit.text, AGE_UNITS);
  } else if (!(unit ? amount.value <= Number.MAX_SAFE_INTEGER : Number.isSafeInteger(amount.value))) {
    yield error('invalid-lookback', amount, 'A lookback is a time, as in `lookback 3 days`, or a whole number.');
  } else if (unit && /^(INTEGER|BIGINT)/.test(type)) {
    yield mismatch('its lookback is a bare number, as in `lookback 100`');
  } else if (!unit && amount.value > 0 && /^(DATE|TIMESTAMP)/.test(type)) {
    yield mismatch(`its lookback needs a unit, as in \`lookback ${amount.value} days\``);
  } else if (idleness) {
    yield withFix(warning('no-effect', lookback, `\`lookback\` has no effect here: ${idleness}. Remove it.`), '');
  }
}

function whyIdle(load: LoadScope): string | undefined {
  if (load.plan.upstream?.kind !== 'database') return 'only a database is asked for its rows by date';
  const strategy = strategyOf(load.node) ?? 'append';
  return ['append', 'upsert', 'mirror'].includes(strategy) ? undefined : `\`${strategy}\` reads the whole source`;
}
