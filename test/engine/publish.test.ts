import fs from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FileRecords } from '../../server/src/publish/files/records';
import { Warehouse } from '../../server/src/warehouse/warehouse';
import { Sheet } from '../review/sheets';
import { Project } from './project';

/** A load of a query's rows, which keeps DuckDB's types. */
function publishing(query, ...files) {
  const targets = files.map((file) => `publish to '${file}'`);
  return Project.of(`from query '${query.replaceAll("'", "''")}'`, 'strategy replace', ...targets);
}

test('Parquet holds the values that DuckDB would round on the way', async () => {
  const project = publishing(
    `select 9007199254740993::uhugeint as small, 170141183460469231731687303715884105727::uhugeint as huge,
       [9007199254740993::hugeint] as list, {"HUGEINT": interval '-1 month 3 microseconds'} as span,
       '10:00:00+02'::timetz as clock, 18446744073709551615::ubigint as big`,
    't.parquet',
  );
  await project.run();
  await project.sql("create table back as from 't.parquet'", 't.duckdb');
  const values = 'select small, huge, list[1], span.hugeint, clock, big';
  expect(await project.rows(`${values} from back`)).toEqual(await project.rows(`${values} from t`));
  expect(await project.rows('select typeof(small) from back')).toEqual([['DECIMAL(38,0)']]);
});

test('a CSV keeps every text as it is, tells an empty one from NULL, and names formulas', async () => {
  const project = publishing(
    `from (values (1, '', '-5'), (2, null, '+1 555'), (3, '=1+1', 'a,"b"' || chr(10))) as v(id, sum, note) order by id`,
    't.csv',
  );
  const { published } = await project.run();
  expect(project.read('t.csv')).toBe('id,sum,note\n1,"",-5\n2,,+1 555\n3,=1+1,"a,""b""\n"\n');
  expect(published[0].message).toMatch(/text in `sum` for a formula/);
});

test('a sheet has numbers and dates where Excel holds them exactly, and otherwise text', async () => {
  const cases = [
    ['999999999999999::bigint', 999999999999999],
    ['9007199254740993::bigint', '9007199254740993'],
    ['-1234567890123.450000::decimal(38, 6)', -1234567890123.45],
    ['0.1234567890123456::decimal(38, 16)', '0.1234567890123456'],
    ['0.1::double + 0.2::double', 0.1 + 0.2],
    ["'inf'::double", 'inf'],
    ['true', 1],
    ["date '1900-03-01'", 61],
    ["date '1900-02-28'", '1900-02-28'],
    ["timestamp '2024-01-01 12:00:00.25'", 45292.5 + 0.25 / 86400],
    ["timestamp '2024-01-01 12:00:00.000001'", '2024-01-01 12:00:00.000001'],
    ["'infinity'::timestamp", 'infinity'],
    ["timestamptz '2024-01-01 12:00:00+02'", '2024-01-01 10:00:00+00'],
    ["time '06:00:00'", 0.25],
    ["'00501'", '00501'],
    ["'=1+1'", '=1+1'],
    ["' <a>&' || chr(13) || chr(0) || '_x0041_x0042_'", ' &lt;a&gt;&amp;_x000D__x0000__x005F_x0041_x005F_x0042_'],
    ["''", ''],
  ];
  const project = publishing(`select null::date as c, ${cases.map(([sql], at) => `${sql} as c${at}`)}`, 't.xlsx');
  await project.run();
  const sheet = strFromU8(unzipSync(fs.readFileSync(project.path('t.xlsx')))['xl/worksheets/sheet1.xml']);
  const cells = [...sheet.matchAll(/<c r="[A-Z]+2"[^>]*>(?:<v>(.*?)<\/v>|<is><t[^>]*>(.*?)<\/t><\/is>)<\/c>/g)];
  expect(cells.map(([, number, text]) => text ?? Number(number))).toEqual(cases.map(([, cell]) => cell));

  project.write('t.load', "load back {\n  from 't.xlsx'\n  strategy replace\n}\n");
  await project.run();
  expect(await project.rows('select c, c1, c7, c9, c13, c15, c16 from back')).toEqual([
    [null, '9007199254740993', '1900-03-01', '2024-01-01 12:00:00.25', '06:00:00', '=1+1', '<a>&\r\0_x0041_x0042_'],
  ]);
});

test.each([
  ['select range as id from range(1048576)', /1,048,576 rows, and a sheet holds 1,048,575/],
  ["select repeat('😀', 16384) as essay", /`essay` has 1 value longer than a cell's 32,767/],
])('what no sheet holds is refused: %s', async (query, message) => {
  const project = publishing(query, 'out/t.xlsx');
  expect(await project.failure()).toMatch(message);
  expect(fs.readdirSync(project.path('out'))).toEqual([]);
});

test('a file is written only when the table changes, is known by its content, and keeps its mode', async () => {
  const project = Project.of("from 'a.csv'", 'strategy replace', "publish to 'out.csv'").write('a.csv', 'id\n1\n');
  await project.run();
  fs.chmodSync(project.path('out.csv'), 0o600);
  project.write('out.csv', project.read('out.csv'));
  const before = fs.statSync(project.path('out.csv'));
  expect((await project.run()).published).toBeUndefined();
  expect(fs.statSync(project.path('out.csv')).mtimeMs).toBe(before.mtimeMs);
  await project.write('a.csv', 'id\n2\n').run();
  expect([project.read('out.csv'), fs.statSync(project.path('out.csv')).mode]).toEqual(['id\n2\n', before.mode]);
});

test.each(['before', 'after'])('a stop %s the rename leaves a whole file, and no lock-out', async (moment) => {
  const project = Project.of("from 'a.csv'", 'strategy replace', "publish to 'out/t.csv'").write('a.csv', 'id\n1\n');
  await project.run();
  onTestFinished(() => void vi.restoreAllMocks());
  let draft;
  const rename = fs.renameSync;
  vi.spyOn(fs, 'renameSync').mockImplementationOnce((from, to) => {
    draft = from;
    if (moment === 'before') throw new Error('stopped');
    rename(from, to);
    vi.spyOn(FileRecords.prototype, 'settle').mockRejectedValueOnce(new Error('stopped'));
  });
  expect(await project.write('a.csv', 'id\n2\n').failure()).toMatch('stopped');
  expect(project.read('out/t.csv')).toBe(moment === 'before' ? 'id\n1\n' : 'id\n2\n');
  fs.writeFileSync(draft, 'what a kill leaves');
  await project.write('a.csv', 'id\n3\n').run();
  expect([fs.readdirSync(project.path('out')), project.read('out/t.csv')]).toEqual([['t.csv'], 'id\n3\n']);
});

test('answers in a workbook are published, also by a run of another load', async () => {
  const project = new Project(
    `review in 'answers'
     load t {\n from 'a.csv'\n strategy upsert\n key id\n column n integer\n publish to 'out/t.csv'\n}
     load u {\n from 'a.csv'\n strategy replace\n}`,
  ).write('a.csv', 'id,n\n1,x\n2,y\n');
  const sheet = await Sheet.exported(project);
  sheet.type({ review_approved: 'Yes', n: '5' }).save();
  expect((await project.cli('review', 'import', 't.load', 'r.xlsx')).stdout).toMatch('Published to out/t.csv: 1 row.');
  sheet.type({}, { review_approved: 'Yes', n: '6' }).save();
  fs.renameSync(sheet.file, project.path('answers/r.xlsx'));
  await project.run('u');
  expect(project.read('out/t.csv')).toBe('id,n\n1,5\n2,6\n');
});

test('a rebuild that stopped half way is not published', async () => {
  const clauses = ['strategy mirror', 'key id', 'backfill by id', "publish to 'out.csv'"];
  const project = Project.of("from 'a.csv'", ...clauses).write('a.csv', 'id,v\n1,a\n2,a\n');
  await project.run();
  onTestFinished(() => void vi.restoreAllMocks());
  const { commitAndGoOn } = Warehouse.prototype;
  vi.spyOn(Warehouse.prototype, 'commitAndGoOn').mockImplementationOnce(async function (this: Warehouse) {
    await commitAndGoOn.call(this);
    throw new Error('stopped');
  });
  expect(await project.write('a.csv', 'id,v\n1,b\n2,b\n').failure('--full')).toBe('stopped');
  expect(project.read('out.csv')).toBe('id,v\n1,a\n2,a\n');
  await project.run();
  expect(project.read('out.csv')).toBe('id,v\n1,b\n2,b\n');
});
