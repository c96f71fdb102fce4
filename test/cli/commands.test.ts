import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../engine/project';

function claims() {
  const project = Project.of(
    "from 'a.csv'",
    'strategy upsert',
    'key id',
    "trap bad when v < 0 message 'Never below zero'",
    'warn high when v > 9',
  );
  return project.write('a.csv', 'id,v,note\n1,10,"a, ""b"""\n2,-1,\n');
}

const untimed = (text) =>
  text.replace(/\(\d+\.\d s\)/g, '(… s)').replace(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/g, 'yyyy-mm-dd hh:mm:ss');

test('run, a dry run and runs tell a person what happened', async () => {
  const project = claims();
  const outputs = [
    await project.cli('run', 't.load', '--dry-run'),
    await project.cli('run', 't.load'),
    await project.cli('run', 't.load'),
  ];
  outputs.push(await project.write('a.csv', 'other\n1\n').cli('run', 't.load'), await project.cli('runs', 't.load'));
  expect(outputs.map(({ status }) => status)).toEqual([0, 0, 0, 1, 0]);
  await expect(untimed(outputs.map(({ output }) => output).join('\n'))).toMatchFileSnapshot('run.snapshot.txt');
});

test('explain says what would be read, shows the SQL, and changes nothing', async () => {
  const project = claims();
  const { stdout, status } = await project.cli('explain', 't.load');
  expect(status).toBe(0);
  expect(stdout).toMatch(/Reads a\.csv.*Traps a row when `v < 0`.*insert into warehouse\.main\."t"/s);
  expect(fs.existsSync(project.path('t.duckdb'))).toBe(false);
  await project.run();
  expect((await project.cli('explain', 't.load', 't')).stdout).toMatch(/1 row waits.*no new or changed file/s);
  expect((await project.write('a.csv', 'other\n1\n').cli('explain', 't.load')).stdout).toMatch(
    /Would fail: The load needs `id`/,
  );
});

test('query prints CSV, with NULL apart from an empty text', async () => {
  const project = claims();
  await project.run();
  const { stdout } = await project.cli('query', 't.load', "select id, note, null as nothing, '' as empty from t;");
  expect(stdout).toBe('id,note,nothing,empty\n1,"a, ""b""",,""\n');
  expect((await project.cli('query', 't.load', 'from range(10000)')).stdout.split('\n')).toHaveLength(10_002);
});

test('a query that fails part of the way does not pass for complete', async () => {
  const { status, stderr } = await claims().cli(
    'query',
    't.load',
    "select if(range = 3000000, error('late'), range) from range(3000001)",
  );
  expect([status, stderr]).toEqual([1, expect.stringContaining('late')]);
});

test.each(['delete from t', "copy t to 'OUT'", 'select 1; drop table t', "from read_text('OUT')"])(
  'query refuses %s',
  async (sql) => {
    const project = claims();
    await project.run();
    expect((await project.cli('query', 't.load', sql.replace('OUT', project.path('out.csv')))).status).toBe(1);
    expect(fs.existsSync(project.path('out.csv'))).toBe(false);
    expect(await project.rows('select count(*) from t')).toEqual([['1']]);
  },
);

test('check --json places each mistake', async () => {
  const project = Project.of("from 'a.csv'", 'strategy upsert', 'key idd').write('a.csv', 'id\n1\n');
  const { status, stdout } = await project.cli('check', 't.load', '--json');
  expect(status).toBe(2);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([
    { file: 't.load', line: 4, column: 7, severity: 'error', message: expect.stringContaining('`id`') },
  ]);
});

test.each([
  [['run'], /missing required argument/],
  [['rnu', 't.load'], /Did you mean run/],
  [['run', 'none.load'], /no spec at none\.load/],
  [['run', 't.load', '--wait', 'long'], /such as 45s/],
  [['run', 't.load', '--fast'], /unknown option/],
  [[], /Usage/],
])('a wrong call is refused: %j', async (args, message) => {
  const { status, stderr } = await claims().cli(...args);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('terminal escapes in names and values are shown, not obeyed', async () => {
  const project = Project.of("from 'a.csv'", 'strategy append', 'column n integer').write(
    'a.csv',
    'n,note\n\x1b[2Jx,a\n1,\x1b]0;title\x07\n',
  );
  const { stdout } = await project.cli('run', 't.load', '--dry-run');
  expect(stdout).toContain('\\u001b[2Jx');
  expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
});
