// Threads read a large file side by side. A row's line, the choice among duplicates and a snapshot's fingerprints all
// need its rows in the file's order, which DuckDB gives up as soon as a plan has a join.
import { expect, test } from 'vitest';
import { Project } from './project';

const ROWS = 300_000;
const CODES = "('a', 'b', 'c', 'd', 'e', 'f')";

const deliver = (project, name, { id = 'range', code = "'a'", where = 'true' } = {}) =>
  project.sql(`copy (select ${id} as id, ${code} as code, range as n, 'b' as b, 'c' as c, repeat('d', 120) as d
    from range(${ROWS}) where ${where}) to '${name}'`);

const ALL_TEXT = ['id', 'code', 'n', 'b', 'c', 'd'].map((name) => `column ${name} text`);
const CAUSES = {
  'a rule with a long list': ['a.csv', '', `trap odd when code not in ${CODES}`],
  'a rule that looks into a list': ['a.csv', '', "trap odd when not contains(['a', 'b', 'c', 'd', 'e', 'f'], code)"],
  'many words for NULL': ['a.csv', "null 'NA', 'N/A', '-', '?', 'nil', 'none'", "trap odd when code = 'z'"],
  'many columns of text': ['a.csv', '', "trap odd when code = 'z'", ...ALL_TEXT],
  'a file that is copied first': ['a.csv.gz', '', "trap odd when code = 'z'"],
};

test.each(Object.entries(CAUSES))('rows keep their order with %s', async (_, [name, options, ...clauses]) => {
  const project = Project.of(
    `from '${name}' ${options}`,
    'strategy upsert',
    'key id',
    'duplicates keep last',
    ...clauses,
  );
  await deliver(project, name, { id: 'range % 50000', code: "if(range % 1000 = 7, 'z', 'a')" });
  expect((await project.run()).counts).toMatchObject({ inserted: 49_950, trapped: 300 });
  expect(await project.rows('select min(n::integer) from t')).toEqual([['250000']]);
  expect(await project.rows('select distinct _line - n::integer from t_trapped')).toEqual([['2']]);
});

test('a snapshot deletes the rows that left it, and no others', async () => {
  const project = Project.of("from 'a.csv'", 'strategy mirror', 'key id', `trap odd when code not in ${CODES}`);
  await deliver(project, 'a.csv');
  await project.run();
  await deliver(project, 'a.csv', { code: "if(range % 1000 = 1, 'b', 'a')", where: 'range % 1000 <> 7' });
  expect((await project.run()).counts).toMatchObject({ updated: 300, deleted: 300 });
  expect(await project.rows('select count(*), count(*) filter (id % 1000 = 7) from t')).toEqual([['299700', '0']]);
});

test('a large log that grows adds only its new lines', async () => {
  const project = Project.of("from 'a.csv'", 'strategy append', `trap odd when code not in ${CODES}`);
  await deliver(project, 'a.csv', { where: `range < ${ROWS - 10}` });
  await project.run();
  await deliver(project, 'a.csv');
  expect((await project.run()).counts).toMatchObject({ inserted: 10, rows: ROWS });
});

test('millions of rows, in files whose columns stand in different orders, each vouch for their own line', async () => {
  const project = Project.of("from all 'in_*.csv'", 'strategy mirror', 'key id');
  const part = (number, columns, where = 'true') =>
    project.sql(
      `copy (select ${columns} from (select range + ${number}000000 as id, range % 7 as n from range(800000)) where ${where}) to 'in_${number}.csv'`,
    );
  for (const [index, columns] of ['id, n', 'n, id', 'id, n'].entries()) await part(index + 1, columns);
  await project.run();
  await part(2, 'n, id', 'id % 1000 <> 7');
  await part(3, 'id, n', 'id % 1000 <> 8');
  expect((await project.run()).counts).toMatchObject({ inserted: 0, updated: 0, deleted: 1600 });
  expect(
    await project.rows(
      'select id // 1000000, count(*) filter (id % 1000 = 7), count(*) filter (id % 1000 = 8) from t group by 1 order by 1',
    ),
  ).toEqual([
    ['1', '800', '800'],
    ['2', '0', '800'],
    ['3', '800', '0'],
  ]);
});

test("another load's rows keep their order, though a large table is stored in any", async () => {
  const project = new Project(`load a {\n from 'a.csv'\n strategy append\n}
    load t {\n from a\n strategy upsert\n key id\n duplicates keep last\n}`);
  await project.sql("copy (select range % 50000 as id, range as n from range(1000000)) to 'a.csv'");
  await project.run();
  expect(await project.rows('select count(*), min(n) from t')).toEqual([['50000', '950000']]);
});
