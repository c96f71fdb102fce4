import type { Keyword } from '../syntax/keywords';
import type { Statement } from '../syntax/tree';

export interface KeywordHelp {
  summary: string;
  example: string;
  /** What completion inserts in place of the bare word, with `$1` stops. */
  snippet?: string;
}

type Entry = [summary: string, example: string, snippet?: string];

const CLAUSES: Partial<Record<Keyword, Entry>> = {
  warehouse: ['The DuckDB file that holds the tables.', "warehouse 'claims.duckdb'", "warehouse '$1'"],
  connection: [
    'Names a database, for loads to read from or publish to.',
    "connection oltp postgres env 'CLAIMS_DB_URL'\nconnection app  sqlite   'app.db'",
    'connection ${1:name} ${2|postgres,mysql,sqlite,duckdb,redshift|} $0',
  ],
  load: [
    'Fills one table from one source.',
    "load people {\n  from 'people.csv'\n  strategy replace\n}",
    "load ${1:name} {\n\tfrom '$2'\n\tstrategy ${3|replace,append,upsert,mirror,once|}\n\t$0\n}",
  ],
  review: [
    'The folder where runs leave trapped rows as workbooks, and pick up the answers.',
    "review in 'review'",
    "review in '${1:review}'",
  ],
  from: [
    'What to read: a file, a pattern of files, or a table or a query of a database or of the warehouse.',
    "from 'incoming/claims_*.csv'",
  ],
  strategy: ['How new data changes the table.', 'strategy upsert'],
  key: ['The columns that identify a row.', 'key country, optional province'],
  date: ['The column that orders the versions of a row.', 'date updated_at'],
  link: [
    'Names the rows of another table that belong to a row.',
    'link customer to customers on customer_id = id',
    'link ${1:name} to $2 on $0',
  ],
  column: ['Declares a source column, or computes a new one.', 'column amount decimal(12, 2) required'],
  ignore: ['Source columns that are neither compared nor stored.', 'ignore ssn'],
  fix: ['Rewrites a value, before the rules see it.', 'fix score = 100 when score > 100'],
  skip: ['Leaves a row out, and counts it.', "skip test when id like 'TEST%'", 'skip ${1:name} when $0'],
  warn: ['Loads a row, and counts it under this rule.', 'warn large when amount > 50000', 'warn ${1:name} when $0'],
  trap: ['Holds a row back for review.', 'trap negative when amount < 0', 'trap ${1:name} when $0'],
  fail: [
    'Fails the whole load if any row meets the condition.',
    'fail impossible when id < 0',
    'fail ${1:name} when $0',
  ],
  delete: ['With `upsert`: such a row deletes its key.', "delete when op = 'D'", 'delete when $0'],
  keys: ['With `upsert`: the list of live keys. Other keys are deleted.', "keys from 'live.csv'", "keys from '$1'"],
  duplicates: ['Settles conflicting rows of one key.', 'duplicates keep last', 'duplicates keep ${1|first,last|}'],
  keep: ['With `upsert` or `mirror`: keeps every version in `<load>_history`.', 'keep history', 'keep history'],
  limit: ['Fails a load that deletes or traps too large a share, or whose source is stale.', 'limit deletes 20%'],
  reconcile: [
    'Compares counts and sums of what a run read and wrote, before it commits.',
    'reconcile by year(service_date) sum amount',
  ],
  backfill: [
    'Makes the first load go group by group, and go on where it stopped.',
    'backfill by service_date every year',
    'backfill by $0',
  ],
  publish: [
    'After each run, brings a file or a table of PostgreSQL or Redshift up to date with the load.',
    "publish to 'out/claims.parquet'\npublish to dw.analytics.claims",
    'publish to $0',
  ],
};

const INNER_WORDS: Partial<Record<Keyword, Entry>> = {
  once: ['Loads on the first run, then leaves the table alone.', 'strategy once'],
  replace: ["The table holds the source's rows and nothing else.", 'strategy replace'],
  by: ['Each file replaces only the groups that it holds.', "strategy replace by date_trunc('month', sold)"],
  append: ['Rows are only added.', 'strategy append'],
  upsert: ['New keys are inserted, and known keys updated.', 'strategy upsert'],
  mirror: ['As `upsert`, and keys that left the source are deleted.', 'strategy mirror'],
  each: ['Every file is a complete snapshot.', "from each 'members_*.csv'"],
  all: ['The files together are one snapshot.', "from all 'parts/*.csv'"],
  query: [
    "A query over the warehouse, or after a connection's name over that database.",
    "from query 'select region, count(*) from orders group by all'",
    "query '$1'",
  ],
  lookback: [
    'How far behind the newest date that it has loaded a run asks a database for rows, to catch late commits.',
    'date updated_at lookback 3 days',
    'lookback ${1:3} ${2|days,hours,minutes,seconds,weeks|}',
  ],
  on: ['The columns that must match: `a` on both sides, or `b` here and `c` there.', 'link x to other on a, b = c'],
  history: ['Keeps every version, with `valid_from` and `valid_to`.', 'keep history'],
  deletes: ['The share of the rows that one run may delete.', 'limit deletes 20%', 'deletes ${1:20}%'],
  trapped: ['The share of the rows read that one run may trap.', 'limit trapped 50%', 'trapped ${1:50}%'],
  age: [
    'How long the source may bring nothing new.',
    'limit age 26 hours',
    'age ${1:26} ${2|hours,days,minutes,weeks|}',
  ],
  required: ['A row with no value here is trapped.', 'column amount decimal(12, 2) required'],
  optional: ['The source may lack it; a part of a key may also be empty.', 'column note text optional'],
  untracked: ['A change in this column alone is no change.', 'column extracted_at timestamp untracked'],
  format: ['How dates and times are written.', "column day date format '%d/%m/%Y'", "format '$1'"],
  others: ['Every column that the load does not name.', 'ignore others'],
  message: ['What a reviewer reads about the rule.', "message 'A score runs from 0 to 100'", "message '$1'"],
};

const FILE_OPTIONS: Partial<Record<Keyword, Entry>> = {
  as: ['The kind of file, where its name does not tell.', "from 'export.dat' as csv"],
  delimiter: ['The character between fields.', "delimiter ';'", "delimiter '$1'"],
  header: ['The line that holds the header, or `none`.', 'header 3'],
  encoding: ['The encoding of a file that is not UTF-8.', "encoding 'windows-1252'", "encoding '${1:windows-1252}'"],
  decimal: ['The decimal sign.', "decimal ','", "decimal '${1:,}'"],
  null: ['Texts that mean no value.', "null 'NA', '-'", "null '$1'"],
  ragged: ['Short lines are padded with empty values.', "from 'a.csv' ragged"],
  footer: ['How many last lines to skip.', 'footer 1'],
  except: ['File names to pass over.', "except '*_draft.csv'", "except '$1'"],
  timezone: ['The zone of times that have no offset.', "timezone 'Europe/Berlin'", "timezone '$1'"],
  sheet: ['The sheet of a workbook.', "sheet 'Current'", "sheet '$1'"],
  at: ['Where a JSON document keeps its rows.', "at 'data.items'", "at '$1'"],
};

const CONNECTION_WORDS: Partial<Record<Keyword, Entry>> = {
  postgres: [
    'A PostgreSQL server, to read or publish to.',
    "connection oltp postgres 'postgres://ann@db.example/claims'",
  ],
  redshift: [
    'A Redshift cluster, to read or publish to.',
    "connection dw redshift env 'DW_URL' stage 's3://bucket/loadspec'",
  ],
  mysql: ['A MySQL or MariaDB server, to read.', "connection shop mysql env 'SHOP_URL'"],
  sqlite: ['A SQLite file, to read.', "connection app sqlite 'app.db'"],
  duckdb: ['Another DuckDB file, to read.', "connection lake duckdb 'lake.duckdb'"],
  env: [
    'The variable that holds the URL or path: of the environment, or of a `.env` beside the spec.',
    "env 'CLAIMS_DB_URL'",
    "env '$1'",
  ],
  stage: [
    'The folder on S3 that Redshift copies published rows from.',
    "stage 's3://bucket/loadspec'",
    "stage 's3://$1'",
  ],
  role: ['The IAM role in which Redshift reads the stage.', "role 'arn:aws:iam::123456789012:role/copy'", "role '$1'"],
};

const RECONCILE_WORDS: Partial<Record<Keyword, Entry>> = {
  by: ['The groups that are compared one by one.', 'reconcile by region, year(sold)'],
  sum: ['The columns whose totals are compared, beside the counts.', 'reconcile sum amount, tax'],
};

const BACKFILL_WORDS: Partial<Record<Keyword, Entry>> = {
  by: ['The date, timestamp or whole number that makes the groups.', 'backfill by service_date'],
  every: ['How long a group is; a year by default.', 'backfill by sold every month', 'every ${1|year,month,day|}'],
};

/** A word means different things in different places: `null` is a file option, and a value. */
export type KeywordPlace = 'start' | 'connection' | 'source' | 'reconcile' | 'backfill' | 'inside';

const BY_PLACE: Record<KeywordPlace, Partial<Record<string, Entry>>> = {
  start: { ...INNER_WORDS, ...CLAUSES },
  source: { ...INNER_WORDS, ...FILE_OPTIONS },
  connection: CONNECTION_WORDS,
  reconcile: RECONCILE_WORDS,
  backfill: BACKFILL_WORDS,
  inside: INNER_WORDS,
};

export function placeIn(statement: Statement, startsLine: boolean): KeywordPlace {
  if (startsLine) return 'start';
  const { kind } = statement;
  if (kind === 'connection' || kind === 'reconcile' || kind === 'backfill') return kind;
  return 'source' in statement ? 'source' : 'inside';
}

export function helpAsMarkdown({ summary, example }: KeywordHelp): string {
  return `${summary}\n\n\`\`\`loadspec\n${example}\n\`\`\``;
}

export function keywordHelp(word: string, place: KeywordPlace): KeywordHelp | undefined {
  const entry = BY_PLACE[place][word];
  return entry && { summary: entry[0], example: entry[1], snippet: entry[2] };
}
