// Two programs at one warehouse, and a source that changes under a run.
import fs from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { runSpec } from '../../server/src/operations/run';
import { Project } from '../engine/project';
import { ENDLESS } from '../lsp/project';
import { eventually, startSession } from '../lsp/session';
import { leftovers, start } from './process';

const numbers = (count) => `id\n${Array.from({ length: count }, (_, id) => `${id}\n`).join('')}`;

test('a second writer waits, and then says who holds the warehouse', async () => {
  const project = Project.of("from 'a.csv'", 'strategy replace').write('a.csv', 'id\n1\n');
  await project.run();
  const holder = await (await DuckDBInstance.create(':memory:')).connect();
  await holder.run(`attach '${project.path('t.duckdb')}' as held`);
  expect(await start(project, ['run', 't.load', '--wait', '0.2s']).ended).toMatchObject({
    status: 1,
    output: expect.stringMatching(new RegExp(`PID ${process.pid}.*--wait`)),
  });
  const waiting = start(project, ['run', 't.load', '--wait', '1m']);
  setTimeout(() => holder.run('detach held'), 1000);
  expect((await waiting.ended).status).toBe(0);
});

test('three first runs at once load a file once', async () => {
  const project = Project.of("from 'a.csv'", 'strategy append').write('a.csv', numbers(500));
  const runs = await Promise.all([1, 2, 3].map(() => start(project, ['run', 't.load', '--wait', '1m']).ended));
  expect(runs).toMatchObject([{ status: 0 }, { status: 0 }, { status: 0 }]);
  expect(await project.rows('select count(*), (select list(run order by run) from _loadspec.runs) from t')).toEqual([
    ['500', '[1, 2, 3]'],
  ]);
  expect(leftovers(project)).toEqual([]);
});

test('the editor and a terminal take turns, and neither keeps the warehouse once it is done or gone', async () => {
  const spec = "warehouse 'endless.duckdb'\nload t {\n  from 'in/*.csv'\n  strategy append\n}\n";
  const { project, connection, uriOf } = await startSession({ ...ENDLESS, 't.load': spec, 'in/1.csv': numbers(500) });
  const terminal = (...args) => start(project, args);
  const inEditor = (waitSeconds) =>
    connection.sendRequest('loadspec/run', { uri: uriOf('t.load'), options: { waitSeconds } });
  const [editor, other] = await Promise.all([inEditor(60), terminal('run', 't.load', '--wait', '1m').ended]);
  expect([editor, other]).toMatchObject([{ loads: [{ status: 'ok' }] }, { status: 0 }]);

  const endless = terminal('run', 'endless.load', '--wait', '1m');
  await eventually(() => inEditor(0).catch(({ message }) => message)).toEqual(
    expect.stringContaining(`PID ${endless.child.pid}`),
  );
  project.write('in/2.csv', 'id\n-1\n');
  const waiting = inEditor(60);
  endless.child.kill('SIGKILL');
  expect(await waiting).toMatchObject({ loads: [{ counts: { inserted: 1, rows: 501 } }] });
  expect((await terminal('query', 't.load', 'select count(distinct id) as n from t').ended).output).toBe('n\n501\n');
});

const CHANGES = {
  grows: (file) => fs.appendFileSync(file, fs.readFileSync(file).subarray(-4)),
  'is cut': (file) => fs.truncateSync(file, fs.statSync(file).size >> 1),
  'is replaced by one of the same size and date': (file) => {
    fs.writeFileSync(`${file}~`, fs.readFileSync(file).reverse());
    fs.utimesSync(`${file}~`, fs.statSync(file).atime, fs.statSync(file).mtime);
    fs.renameSync(`${file}~`, file);
  },
  goes: (file) => fs.rmSync(file),
};

test.each([
  ['a.csv', 'append'],
  ['a.csv.gz', 'mirror'],
  ['a.jsonl', 'replace'],
  ['a.parquet', 'upsert'],
])('%s under %s fails the load if it changes at any step, and is loaded whole afterwards', async (name, strategy) => {
  const project = Project.of(`from '${name}'`, `strategy ${strategy}`, 'key id');
  const spec = { path: project.path('t.load'), text: project.read('t.load') };
  await project.sql(`copy (select range as id from range(300)) to '${name}'`);
  const whole = fs.readFileSync(project.path(name));
  const steps = new Set<string>();
  await runSpec(spec, { dryRun: true }, ({ step }) => steps.add(step));
  const reading = [...steps].slice(1);
  expect(reading.length).toBeGreaterThan(1);
  for (const [what, change] of Object.entries(CHANGES)) {
    for (const when of reading) {
      const due = new Set([when]);
      const { loads } = await runSpec(spec, {}, ({ step }) => due.delete(step) && change(project.path(name)));
      expect(loads[0].error, `It ${what} at "${when}"`).toContain(`${name} changed while it was being read`);
      project.write(name, whole);
    }
  }
  expect((await project.run()).counts).toMatchObject({ inserted: 300, rows: 300 });
});
