import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { generateCatalog } from '../../scripts/catalog.mjs';
import { compile } from '../../server/src/analysis/compile';
import { COLUMN_TYPE_BY_NAME, STAND_IN_BY_CAST_TYPE } from '../../server/src/analysis/types';
import { loadWith } from './snippets';

const planOf = (clauses) => compile(loadWith(clauses)).plan.loads[0];

test('a spec becomes a plan, with names in their plain form', () => {
  const { warehouse, loads } = compile(readFileSync('test/syntax/corpus.load', 'utf8')).plan;
  expect(warehouse).toBe("$DATA/it's here.duckdb");
  expect(loads).toMatchObject([
    {
      name: 'größen',
      source: { scope: 'each', format: 'csv', delimiter: ';', header: 3, encoding: 'windows-1252', decimal: ',' },
      strategy: 'mirror',
      key: [{ column: 'claim_id', optional: false }, { column: 'date', optional: true }, { column: 'key' }],
      date: 'date',
      ignore: { columns: ['load'], others: true },
      limits: { deletes: 12.5, trapped: 100 },
      duplicates: 'last',
      columns: [
        { name: 'source', type: 'VARCHAR', presence: 'required' },
        { name: 'amount', type: 'DECIMAL(12,2)', presence: 'optional', headers: ['Amount (EUR)', 'Betrag'] },
        { name: 'seen', formats: ['%d/%m/%Y', '%d.%m.%Y'] },
        { name: 'message', type: undefined },
      ],
      steps: [
        { kind: 'computed', column: '名前' },
        { column: 'late', type: 'BOOLEAN' },
        { kind: 'fix', column: 'amount' },
      ],
      rules: [{ action: 'skip' }, { name: 'trap', message: 'Two\nlines' }, { name: 'odd' }, { action: 'fail' }],
    },
    {
      source: { at: 'data.items', nulls: ['NA', '-'], except: ['old_*'], timezone: 'UTC', ragged: false, footer: 0 },
      keysFrom: { scope: 'all', sheet: 'Keys', header: 'none', ragged: true, footer: 1 },
      deleteWhen: { operator: '=' },
    },
    { strategy: 'replace by', replaceBy: [{ kind: 'call' }, { kind: 'reference' }] },
    {
      source: { path: '' },
      upstream: { kind: 'table', table: 'items' },
      links: [
        {
          name: 'link',
          table: 'größen',
          on: [{ own: 'claim_id', other: 'claim_id' }, { own: 'day', other: 'date' }, { own: 'key' }],
        },
        { name: 'on', table: 'sales' },
      ],
      dependsOn: ['items', 'größen', 'sales'],
      keepsHistory: true,
      limits: { age: { seconds: 93_600, text: '26 hours' } },
      reconcile: { by: [{ text: 'year(day)' }, { text: 'sum' }], sums: ['price', 'net_amount'] },
      backfill: { column: 'every', every: 'month' },
    },
    { upstream: { kind: 'table', table: 'query' }, reconcile: { by: [], sums: [] } },
    { upstream: { kind: 'query', sql: expect.stringContaining("select 'all' as") }, dependsOn: ['query'] },
    { date: 'lookback', keysUpstream: { kind: 'database', connection: { name: 'role' } } },
  ]);
});

test.each(['query', 'each', 'all', 'from'])('a table may be called %s', (table) => {
  expect(planOf(`from ${table}`)).toMatchObject({ upstream: { kind: 'table', table }, source: { scope: undefined } });
});

test.each([
  ['1 second', 1],
  ['90 Minutes', 5400],
  ['1.5 days', 129_600],
  ['1 week', 604_800],
])('an age of %s is %d seconds', (age, seconds) => {
  expect(planOf(`limit age ${age}`).limits.age.seconds).toBe(seconds);
});

test('a rule keeps its condition as written', () => {
  expect(planOf("trap a when (x)  > (1) message 'm' -- why").rules[0].text).toBe('(x)  > (1)');
});

test.each(['\\t', 'TAB', '\t'])('the delimiter %j is a tab', (written) => {
  expect(planOf(`from 'a' delimiter '${written}'`).source.delimiter).toBe('\t');
});

test('a half-written load still has its source', () => {
  expect(compile("load t {\nfrom 'a.csv' header 2\nkey").plan.loads).toMatchObject([
    { source: { path: 'a.csv', header: 2 } },
  ]);
});

test('every name of a type is spelt as DuckDB describes it', async () => {
  const duckdb = await (await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })).connect();
  const described = async (type) => (await duckdb.runAndReadAll(`describe select null::${type}`)).getRows()[0][1];
  for (const type of [...COLUMN_TYPE_BY_NAME.keys(), 'decimal(7)', 'numeric(7, 3)', 'varchar(10)']) {
    expect(planOf(`column a ${type}`).columns[0].type, type).toBe(await described(type));
  }
  for (const type of STAND_IN_BY_CAST_TYPE.keys()) await expect(described(type)).resolves.toBeTruthy();
});

test('the catalog is current: `npm run catalog` renews it', async () => {
  for (const [path, content] of Object.entries(await generateCatalog())) {
    expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(content);
  }
});
