import { expect, test } from 'vitest';
import { compile } from '../../server/src/analysis/compile';

const load = (name, ...clauses) => `load ${name} {\n${clauses.join('\n')}\nstrategy replace\n}\n`;
const file = (name, ...clauses) => load(name, "from 'a.csv'", ...clauses);
const query = (name, sql) => load(name, `from query '${sql.replaceAll("'", "''")}'`);
const orderOf = (...loads) => compile(loads.join('')).plan.loads.map(({ name, dependsOn }) => [name, ...dependsOn]);

test('a load comes after those that it reads, and otherwise as written', () => {
  expect(
    orderOf(file('z'), load('facts', 'from Orders', 'link c to customers on id'), file('customers'), file('orders')),
  ).toEqual([['z'], ['orders'], ['customers'], ['facts', 'orders', 'customers']]);
});

test('a table that is no load is no dependency, and a table read twice is one', () => {
  expect(orderOf(load('a', 'from other', 'link x to b on id', 'link y to b_history on id'), file('b'))).toEqual([
    ['b'],
    ['a', 'b'],
  ]);
});

test.each([
  ['select * from a', ['a']],
  ['FROM "A" left join main.b using (id)', ['a', 'b']],
  ['select * from a x, (select 1, 2) y, b', ['a', 'b']],
  ['select * from a_history union all select * from b_trapped', ['a', 'b']],
  ['select (select max(x) from b) from other', ['b']],
  ['pivot a on x', ['a']],
  ["select 'from a', e'\\' from a', $$ from a $$ -- from a\n/* from a */ from b", ['b']],
  ['select 1 as a, b(1)', []],
  ['with a as (select 1), b(x) as materialized (from a) from a, b', []],
  ['with a as (select * from a) select * from a', ['a']],
  ['with recursive a as (select 1 union all from a) from a', []],
  ['with a as (select 1) from main.a', ['a']],
  ['from (with a as (select 1) from a) join a on true', ['a']],
  ['select q, extract(year from q), x is distinct from q from other order by 1, q', []],
])('the query %j reads %j', (sql, expected) => {
  const { plan, diagnostics } = compile(query('q', sql) + file('a', 'key id') + file('b'));
  expect(plan.loads.find(({ name }) => name === 'q').dependsOn).toEqual(expected);
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
});

test('a name that may be a column makes no cycle', () => {
  expect(orderOf(query('a', 'select total from other'), load('total', 'from a'))).toEqual([['a'], ['total', 'a']]);
});

test('a long chain is ordered', () => {
  const names = Array.from({ length: 2000 }, (_, index) => `t${index}`);
  const loads = names.map((name, index) => load(name, `from t${index + 1}`));
  expect(orderOf(...loads).map(([name]) => name)).toEqual(names.toReversed());
});
