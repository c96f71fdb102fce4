// Files that are no warehouse, or no longer one. What users do to single tables is in tampering.cases.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../engine/project';
import { playCases } from '../scenarios/play';
import { leftovers, start } from './process';

playCases(new URL('tampering.cases', import.meta.url));

const small = () => Project.of("from 'a.csv'", 'strategy append').write('a.csv', 'id\n1\n');
const NO_DATABASE = /t\.duckdb is no DuckDB database, and was left as it is\. Name another file/;

test('a file that is no warehouse, or a newer or a broken one, is named and left as it is', async () => {
  const project = small();
  const bytesOf = (name) => fs.readFileSync(project.path(name));
  await project.run();
  const good = bytesOf('t.duckdb');
  const after = async (sql) => {
    await project.write('other.duckdb', good).sql(sql, 'other.duckdb');
    return bytesOf('other.duckdb');
  };
  await project.sql("copy (select 1) to 'a.parquet'");
  const files = [
    ...['', 'precious', 'id\n1\n', 'SQLite format 3\0'.padEnd(8192, '\0')].map((text) => [text, NO_DATABASE]),
    [bytesOf('a.parquet'), NO_DATABASE],
    ...[100, 5000, 20_000].map((size) => [good.subarray(0, size), /t\.duckdb is cut short\. Restore it/]),
    [Buffer.from(good).fill(7, 12_288), /is damaged\. Restore it/],
    [await after('update _loadspec.format set version = 2; drop table _loadspec.exports'), /version 2.*Upgrade/],
    [await after('drop table _loadspec.format'), /lost .* `_loadspec.format`\. Restore it/],
    [await after('delete from _loadspec.format'), /lost .* `_loadspec.format`\. Restore it/],
    [await after('drop table _loadspec.states; drop table _loadspec.runs'), /`_loadspec.runs` and `_loadspec.states`/],
  ];
  for (const [content, message] of files) {
    project.write('t.duckdb', content);
    for (const command of ['run', 'undo', 'runs'])
      expect(await project.cli(command, 't.load')).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(bytesOf('t.duckdb').equals(Buffer.from(content))).toBe(true);
  }
  fs.rmSync(project.path('t.duckdb'));
  expect((await project.run()).counts.rows).toBe(1);
});

test("a run clears up what killed processes left, and takes no deleted warehouse's log for its own", async () => {
  const project = Project.of("from 'a.csv'", 'strategy append', "publish to 'out/t.csv'").write('a.csv', 'id\n1\n');
  const gone = start(project, ['--version']);
  await gone.ended;
  const { pid } = gone.child;
  const inUse = `.t.duckdb.loadspec-${process.pid}.tmp`;
  const left = [
    `.t.duckdb.loadspec-${pid}.tmp`,
    `out/.t.csv.loadspec-${pid}.tmp`,
    `tmp/loadspec-scratch-${pid}-x/1.csv`,
  ];
  for (const name of [...left, inUse, 't.duckdb.wal']) project.write(name, 'half written');
  expect(await start(project, ['run', 't.load']).ended).toMatchObject({ status: 0 });
  expect(leftovers(project)).toEqual([inUse]);
});

test('a type that the warehouse cannot hold is named, with the way past it', async () => {
  const project = Project.of("from 'a.parquet'", 'strategy replace');
  await project.sql("copy (select 1::variant as v) to 'a.parquet'");
  expect(await project.failure()).toMatch(/VARIANT.*`text`/);
  await project.write('t.load', project.read('t.load').replace('}', '  column v text\n}')).run();
  expect(await project.rows('select v from t')).toEqual([['1']]);
});

test('all output reaches a slow reader, and one that leaves early leaves no scratch folder', async () => {
  const project = small();
  const query = ['query', 't.load', 'from range(200000)'];
  const slow = start(project, [...query, '--json']);
  slow.child.stdout.once('data', () => {
    slow.child.stdout.pause();
    setTimeout(() => slow.child.stdout.resume(), 300);
  });
  expect(JSON.parse((await slow.ended).output).rows).toHaveLength(200_000);
  const hasty = start(project, query);
  hasty.child.stdout.once('data', () => hasty.child.stdout.destroy());
  expect(await hasty.ended).toMatchObject({ status: 0, output: expect.not.stringContaining('EPIPE') });
  expect(leftovers(project)).toEqual([]);
});
