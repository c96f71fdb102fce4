// Signals, full disks and permissions. vitest.config leaves this file out on Windows.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Project } from '../engine/project';
import { COMMANDS, copyOf, judge, stateOf } from './commands';
import { interrupt } from './interrupt';
import { leftovers, start, withRoom } from './process';

const NOBODY = 65534;
const RUN = ['run', 't.load'];

test('Ctrl-C leaves the old state or the new, and neither a log nor a temporary file', () =>
  interrupt('Ctrl-C', COMMANDS['a backfill'], 'SIGINT', Number(process.env.LOADSPEC_KILLS ?? 1)).then(() => undefined));

test('SIGTERM ends a long statement, and what was committed before it is in the warehouse file', async () => {
  const project = Project.of("from 'a.csv'", 'strategy replace', "publish to 'first.csv'").write('a.csv', 'id\n1\n');
  const endless = "from query 'select max(id + range) as n from t, range(1000000000000000)'";
  project.write('t.load', `${project.read('t.load')}load u {\n  ${endless}\n  strategy replace\n}\n`);
  const { child, ended } = start(project, RUN);
  await vi.waitUntil(() => fs.existsSync(project.path('first.csv')), { interval: 500, timeout: 60_000 });
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ signal: 'SIGTERM' });
  expect(leftovers(project)).toEqual([]);
  expect(await project.rows('select id from t')).toEqual([['1']]);
});

const noRoomIn = (name) => expect.stringMatching(new RegExp(`${name},? has reached the size that the system allows`));

test.each([
  ['a first run', 4],
  ['a later run', 1000],
  ['an approval', 4],
  ['an undo', 4],
])('%s with no room for the warehouse changes nothing, and goes through once there is', async (name, kilobytes) => {
  const { prepare, args } = COMMANDS[name];
  const project = await prepare();
  const [before, whole] = [await stateOf(project), copyOf(project)];
  await whole.cli(...args);
  const after = await stateOf(whole);
  expect(await withRoom(kilobytes, project, args)).toMatchObject({ status: 1, output: noRoomIn('t.duckdb') });
  // The failure itself may be on record.
  expect(judge({ ...(await stateOf(project)), runs: before.runs }, before, after)).toBe('old');
  expect(await project.cli(...args)).toMatchObject({ status: 0 });
  expect((await stateOf(project)).rows).toBe(after.rows);
  expect(leftovers(project)).toEqual([]);
});

test('the report is given, though a full disk ends all work on the warehouse', async () => {
  const load = (name, from, more = '') => `load ${name} {\n  from ${from}\n  strategy replace\n${more}}\n`;
  const project = new Project(
    load('small', "'a.csv'") + load('large', "'a.parquet'", "  publish to 'out.csv'\n") + load('later', 'large'),
  ).write('a.csv', 'id\n1\n');
  await project.sql("copy (select sha256(range::varchar) as id from range(400000)) to 'a.parquet'");
  const { loads } = JSON.parse((await withRoom(6000, project, [...RUN, '--json'])).output);
  expect(loads).toMatchObject([{ status: 'ok' }, { error: noRoomIn('t.duckdb') }, { status: 'not_run' }]);
  expect(await project.rows('select id from small')).toEqual([['1']]);
});

test('a snapshot is not passed over for want of room for temporary files', async () => {
  const project = Project.of("from each 'in/*'", 'strategy mirror', 'key id', 'limit deletes 100%');
  await project.sql("copy (from range(1) as r(id)) to 'in/1.csv.gz'");
  await project.run();
  await project.sql(
    "copy (from range(30000) as r(id)) to 'in/2.csv.gz'; copy (from range(2) as r(id)) to 'in/3.csv.gz'",
  );
  expect(await withRoom(100, project, RUN)).toMatchObject({ status: 1, output: noRoomIn('temporary files, .*tmp') });
  expect(await project.run()).toMatchObject({ notices: [], counts: { read: 30_002, rows: 2 } });
});

test('a published file or a workbook with no room is never seen half written, and the next run catches up', async () => {
  const targets = ['out/t.csv', 'out/t.parquet', 'out/t.xlsx'];
  const clauses = [...targets.map((target) => `publish to '${target}'`), 'trap odd when id % 2 = 1'];
  const project = Project.of("from 'a.csv'", 'strategy replace', ...clauses);
  await project.sql("copy (select range as id, sha256(range::varchar) as text from range(4000)) to 'a.csv'");
  await project.run();
  fs.rmSync(project.path('out'), { recursive: true });
  const { status, output } = await withRoom(40, project, RUN);
  expect([status, output, output, output]).toEqual([1, ...targets.map(noRoomIn)]);
  const exporting = ['review', 'export', 't.load', 't', '--new', '--out', 'out/r.xlsx'];
  expect(await withRoom(40, project, exporting)).toMatchObject({ status: 1, output: noRoomIn('out/r.xlsx') });
  expect(fs.readdirSync(project.path('out'))).toEqual([]);
  await project.run();
  expect((await project.cli(...exporting)).output).toContain('2,000 rows');
  expect(fs.readdirSync(project.path('out'))).toHaveLength(4);
});

test('what this user may not write or read is named, and nothing is lost for it', async () => {
  const project = new Project(
    "warehouse 'w/t.duckdb'\nreview in 'review'\nload t {\n  from 'in/*.csv'\n  strategy append\n  column id integer\n  publish to 'out/t.csv'\n}\n",
  );
  let files = 0;
  const deliver = () => project.write(`in/${++files}.csv`, `id\n${files}\nx${files}\n`);
  // This also reads all the code, which the other user may not be able to.
  await deliver().run();
  // Node does not trust TMPDIR once the user has changed.
  const tmpdir = vi.spyOn(os, 'tmpdir').mockReturnValue(path.dirname(project.path('tmp/x')));
  onTestFinished(() => tmpdir.mockRestore());
  // No permission holds root back.
  if (process.geteuid() === 0) {
    for (const name of ['.', ...fs.readdirSync(project.folder, { recursive: true, encoding: 'utf8' })])
      fs.chownSync(project.path(name), NOBODY, NOBODY);
    process.seteuid(NOBODY);
    onTestFinished(() => process.seteuid(0));
  }
  for (const [name, mode, status, message] of [
    ['w', 0o500, 1, /t\.duckdb is closed to this user\. Check the permissions of it and of its folder/],
    ['w', 0o000, 1, /t\.duckdb is closed to this user/],
    ['w/t.duckdb', 0o400, 1, /t\.duckdb is closed to this user/],
    ['tmp', 0o500, 1, /folder for temporary files.*TMPDIR/],
    ['in', 0o000, 1, /in is closed to this user/],
    ['in/7.csv', 0o000, 1, /7\.csv is closed to this user/],
    ['out', 0o500, 1, /is committed, but.*t\.csv is closed to this user/],
    ['review', 0o500, 0, /\.xlsx is closed to this user/],
  ] as const) {
    const file = deliver().path(name);
    fs.chmodSync(file, mode);
    const refused = await project.cli(...RUN).finally(() => fs.chmodSync(file, 0o700));
    expect(refused, name).toMatchObject({ status, output: expect.stringMatching(message) });
    expect((await project.run()).counts).toMatchObject({ rows: files, pending: files });
    expect(project.read('out/t.csv').trim().split('\n')).toHaveLength(files + 1);
  }
  expect(await project.rows('select count(*) from _loadspec.exports')).toEqual([[String(files)]]);
  expect(leftovers(project)).toEqual([]);
});
