/** The words that start a line outside any load. */
export const TOP_LEVEL_WORDS = ['warehouse', 'connection', 'review', 'load'] as const;

export const RULE_ACTIONS = ['skip', 'warn', 'trap', 'fail'] as const;

/** The words that start a clause of a load. */
export const CLAUSE_WORDS = [
  ...(['from', 'strategy', 'key', 'date', 'link', 'column', 'ignore', 'fix'] as const),
  ...RULE_ACTIONS,
  ...(['delete', 'keys', 'duplicates', 'keep', 'limit', 'reconcile', 'backfill', 'publish'] as const),
] as const;

/** A line that starts with one of these goes on with the clause above it. */
export const CONTINUATION_WORDS = ['and', 'or', 'when', 'message'] as const;

export const STRATEGY_WORDS = ['once', 'replace', 'append', 'upsert', 'mirror'] as const;

/** The last two are other spellings of `postgres` and `mysql`. */
export const CONNECTION_KINDS = ['postgres', 'redshift', 'mysql', 'sqlite', 'duckdb', 'postgresql', 'mariadb'] as const;

export const CONNECTION_OPTIONS = ['stage', 'role'] as const;

export const FILE_FORMATS = ['csv', 'json', 'parquet', 'xlsx'] as const;

/** The file options that take one text. */
export const TEXT_OPTIONS = ['delimiter', 'encoding', 'decimal', 'timezone', 'sheet', 'at'] as const;

/** The file options that say how to read a value, and so suit tables and queries too. */
export const VALUE_OPTIONS = ['decimal', 'timezone'] as const;

export const FILE_OPTIONS = ['as', 'header', 'null', 'ragged', 'footer', 'except', ...TEXT_OPTIONS] as const;

// prettier-ignore
const INNER_WORDS = [
  'each', 'all', 'none', 'by', 'required', 'optional', 'untracked', 'format', 'others', 'message',
  'first', 'last', 'deletes', 'trapped', 'age', 'query', 'on', 'history', 'sum', 'every', 'env', 'lookback',
] as const;

// prettier-ignore
const SQL_RESERVED_WORDS = [
  'and', 'or', 'not', 'is', 'in', 'between', 'like', 'ilike', 'case', 'when', 'then', 'else',
  'null', 'true', 'false', 'current_date', 'current_timestamp',
] as const;

// prettier-ignore
const SQL_FREE_WORDS = [
  'end', 'distinct', 'escape', 'similar', 'to', 'isnull', 'notnull', 'cast', 'try_cast', 'interval',
  'for', 'both', 'leading', 'trailing', 'with', 'without', 'time', 'zone', 'precision', 'varying',
] as const;

const ALL_WORDS = [
  ...TOP_LEVEL_WORDS,
  ...CLAUSE_WORDS,
  ...STRATEGY_WORDS,
  ...CONNECTION_KINDS,
  ...CONNECTION_OPTIONS,
  ...FILE_FORMATS,
  ...FILE_OPTIONS,
  ...INNER_WORDS,
  ...SQL_RESERVED_WORDS,
  ...SQL_FREE_WORDS,
] as const;

export type Keyword = (typeof ALL_WORDS)[number];

export const KEYWORDS: readonly Keyword[] = [...new Set(ALL_WORDS)];

/** Inside an expression, a column with one of these names needs double quotes. No other word ever does. */
export const RESERVED_WORDS: ReadonlySet<string> = new Set(SQL_RESERVED_WORDS);

export function isOneOf<Word extends string>(words: readonly Word[], word: string): word is Word {
  return (words as readonly string[]).includes(word);
}

/** For messages: `a`, `b` or `c`. */
export function listOfWords(words: readonly string[]): string {
  const quoted = words.map((word) => `\`${word}\``);
  return quoted.length < 2 ? quoted.join('') : `${quoted.slice(0, -1).join(', ')} or ${quoted.at(-1) ?? ''}`;
}

// prettier-ignore
export const INTERVAL_UNITS = [
  'decade', 'year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second', 'millisecond', 'microsecond',
] as const;

/** What `backfill … every` takes. */
export const PERIODS = ['year', 'month', 'day'] as const;

/** The units of `limit age` and `lookback`. Months and years have no one length. */
export const SECONDS_BY_UNIT: ReadonlyMap<string, number> = new Map(
  Object.entries({ second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 }),
);

export const AGE_UNITS = [...SECONDS_BY_UNIT.keys()].map((unit) => `${unit}s`);

/** `DAYS` is `day`. */
export function intervalUnit(word: string): string | undefined {
  const singular = word.toLowerCase().replace(/s$/, '');
  return isOneOf(INTERVAL_UNITS, singular) ? singular : undefined;
}
