import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { complete } from '../../server/src/ide/completion';
import { CLAUSE_WORDS, FILE_OPTIONS } from '../../server/src/syntax/keywords';
import { CLAIMS, loadWith, schemasWith } from '../analysis/snippets';

const COLUMNS = ['claim_id', 'amount', 'score', 'service_date', 'latitude'];

/** `¦` marks the cursor. */
function completeAt(marked, schemas = CLAIMS) {
  const text = marked.replace('¦', '');
  const { replace, items } = complete(text, marked.indexOf('¦'), schemas);
  return { replaced: text.slice(replace.start, replace.end), items };
}

function labels(clauses, kind?) {
  const { items } = completeAt(loadWith(clauses));
  return items.filter((item) => !kind || item.kind === kind).map(({ label }) => label);
}

describe('keywords', () => {
  test.each([
    ['strategy ¦', ['once', 'replace', 'append', 'upsert', 'mirror']],
    ['strategy replace ¦', ['by']],
    ['strategy upsert ¦', []],
    ['from ¦', ['each', 'all', 'query']],
    ['from each ¦', []],
    ['from other ¦', ['decimal', 'timezone']],
    ["from query 'select 1' ¦", ['decimal', 'timezone']],
    ['keys from ¦', ['query', 'each', 'all']],
    ['link ¦', []],
    ['link p ¦', ['to']],
    ['link p to other ¦', ['on']],
    ['keep ¦', ['history']],
    ['limit age 3 ¦', ['seconds', 'minutes', 'hours', 'days', 'weeks']],
    ['reconcile ¦', ['by', 'sum']],
    ['backfill ¦', ['by']],
    ['backfill by service_date ¦', ['every']],
    ['backfill by service_date every ¦', ['year', 'month', 'day']],
    ["from 'a' as ¦", ['csv', 'json', 'parquet', 'xlsx']],
    ["from 'a' ¦", [...FILE_OPTIONS]],
    ['limit ¦', ['deletes', 'trapped', 'age']],
    ['duplicates keep ¦', ['first', 'last']],
    ['trap low ¦', ['when']],
    ['trap ¦', []],
    ['trap low when amount is ¦', ['null', 'distinct', 'not', 'true', 'false']],
    ['trap low when amount not ¦', ['in', 'between', 'like', 'ilike']],
    ['column amount date ¦', ['from', 'required', 'optional', 'format', 'untracked']],
  ])('%s', (clause, expected) => {
    expect(labels(clause).sort()).toEqual(expected.sort());
  });

  test('outside a load', () => {
    expect(
      completeAt('lo¦')
        .items.filter(({ kind }) => kind === 'keyword')
        .map(({ label }) => label),
    ).toEqual(['warehouse', 'connection', 'review', 'load']);
    expect(
      completeAt(`${loadWith('')}\n¦`)
        .items.filter(({ kind }) => kind === 'keyword')
        .map(({ label }) => label),
    ).toEqual(['warehouse', 'connection', 'review', 'load']);
  });

  test('a new line offers the clauses that the load can still have', () => {
    expect(labels('key claim_id\n¦')).toEqual([
      'date',
      'link',
      'column',
      'ignore',
      'fix',
      'skip',
      'warn',
      'trap',
      'fail',
      'duplicates',
      'limit',
      'reconcile',
      'backfill',
      'publish',
    ]);
    const clauses = labels('strategy mirror\nlimit age 1 day\nreconcile\n¦');
    expect(['keep', 'limit', 'reconcile'].filter((word) => clauses.includes(word))).toEqual(['keep', 'limit']);
    expect(labels('trap low when amount < 0\n¦')).toEqual(expect.arrayContaining(['trap', 'message', 'and', 'or']));
  });

  test('every clause and file option is explained', () => {
    const items = [...completeAt('load t {\n¦\n}').items, ...completeAt("load t {\nfrom 'a' ¦\n}").items];
    expect(items.filter(({ documentation }) => documentation)).toHaveLength(CLAUSE_WORDS.length + FILE_OPTIONS.length);
  });

  test('a snippet is not put in front of a clause that is already written', () => {
    const trap = (clause) => completeAt(loadWith(clause)).items.find(({ label }) => label === 'trap');
    expect(trap('tr¦').snippet).toContain('when');
    expect(trap('wa¦rn low when amount < 0').snippet).toBeUndefined();
  });
});

describe('columns', () => {
  test.each([
    'key ¦',
    'key score, optional ¦',
    'key score,\n  ¦',
    'date ser¦',
    'fix ¦',
    'ignore ¦',
    'reconcile by score sum ¦',
    'backfill by ¦',
    'trap x when raw.¦',
  ])('%j', (clause) => {
    expect(labels(clause, 'column')).toEqual(
      /^(key|date)/.test(clause) ? [...COLUMNS, 'file_name', 'file_date'] : COLUMNS,
    );
    expect(labels(clause, 'function')).toEqual([]);
  });

  test.each([
    'trap x when ¦',
    'trap x when year(¦',
    'trap x when amount > 0\n  and sc¦ < 3',
    'fix score = case when ¦',
    'trap x when amount in (1, ¦\nkey claim_id',
  ])('%j offers columns first, then functions', (clause) => {
    expect(labels(clause).slice(0, 7)).toEqual([...COLUMNS, 'file_name', 'file_date']);
    expect(labels(clause)).toEqual(
      expect.arrayContaining(['case', 'not', 'cast', 'interval', 'raw.', 'year', 'coalesce']),
    );
  });

  test('in a load that is not closed yet', () => {
    expect(completeAt("load t {\n  from 'a.csv'\n  key ¦").items.map(({ label }) => label)).toContain('claim_id');
  });

  test('declared and ignored ones are not offered again', () => {
    expect(labels('column amount double\nignore score\ncolumn ¦')).toEqual(['claim_id', 'service_date', 'latitude']);
  });

  test('a step sees the computed columns above it, and a rule sees all', () => {
    const computed = (clause) =>
      labels(`column a = 1\n${clause}\ncolumn c = 1`).filter((label) => /^[abc]$/.test(label));
    expect(computed('column b = ¦')).toEqual(['a']);
    expect(computed('trap x when ¦')).toEqual(['a', 'c']);
    expect(computed('trap x when source.¦')).toEqual([]);
  });

  test('a declared one shows its type as a spec writes it', () => {
    const { items } = completeAt(loadWith('column score varchar\ncolumn amount numeric(5,2)\nkey ¦'));
    expect(items.map(({ detail }) => detail)).toEqual(expect.arrayContaining(['text', 'decimal(5, 2)']));
  });

  test('a name that needs quotes gets them, and shows its header', () => {
    const { items } = completeAt(loadWith('trap x when ¦'), schemasWith(['2024 Total', 'Case', 'date']));
    expect(items.slice(0, 3)).toMatchObject([
      { snippet: '"2024_total"', detail: '2024 Total' },
      { snippet: '"case"' },
      { label: 'date', snippet: undefined },
    ]);
  });
});

test.each(['column amount ¦', 'trap x when amount::¦', 'trap x when cast(amount as ¦)'])(
  '%s offers types',
  (clause) => {
    expect(labels(clause, 'type')).toEqual(expect.arrayContaining(['text', 'decimal', 'timestamptz']));
    expect(labels(clause, 'column')).toEqual([]);
  },
);

test.each(['-- key ¦', "trap x when a = 'b¦'", "trap x when a = 'b¦", 'trap x when a = 1.¦'])(
  '%s offers nothing',
  (clause) => {
    expect(labels(clause)).toEqual([]);
  },
);

test('the whole word at the cursor is replaced', () => {
  expect(completeAt(loadWith('key cla¦im')).replaced).toBe('claim');
  expect(completeAt(loadWith('key "Cla¦"')).replaced).toBe('"Cla"');
});

test('every prefix of a spec can be completed in', () => {
  const corpus = readFileSync('test/syntax/corpus.load', 'utf8');
  for (let length = 0; length <= corpus.length; length += 3) {
    expect(complete(corpus.slice(0, length), length).replace.end).toBe(length);
  }
});
