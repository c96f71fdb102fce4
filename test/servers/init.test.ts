import { expect, onTestFinished, test } from 'vitest';
import { Project } from '../engine/project';
import { startMariadb } from './mariadb-server';
import { startPostgres } from './postgres-server';
import { PASSWORD } from './programs';

test.each([
  ['postgres', startPostgres],
  ['mysql', startMariadb],
])('a spec that is drafted from a %s URL runs, and has no password', async (kind, start) => {
  const server = await start();
  onTestFinished(() => server.stop());
  const { url, sql } = await server.newDatabase();
  await sql(`create table parts (id int, line int, sold date, updated_at timestamp null, primary key (line, id));
    insert into parts values (1, 2, '2020-01-01', '2020-01-02 03:04:05')`);
  const project = new Project();
  const { output } = await project.cli('init', url, '--out', 't.load');
  const spec = project.read('t.load');
  expect(output).toContain('Set DB1_URL to it');
  expect(output + spec).not.toContain(PASSWORD);
  expect(spec).toContain(`connection db1 ${kind} env 'DB1_URL'`);
  expect(spec).toContain('strategy mirror\n  key line, id\n  date updated_at');

  project.write('.env', `DB1_URL='${url}'`);
  expect((await project.run()).counts).toMatchObject({ inserted: 1 });
  expect(spec).toContain((await project.cli('init', '--env', 'DB1_URL')).stdout);
});
