import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { Project } from './project';

const TABLES = `
  create table Invoice (InvoiceId integer primary key, InvoiceDate timestamp, LastUpdated timestamp);
  create table "order" ("case" integer, "end" integer, birth_date date, updated_by text, primary key ("case", "end"));
  create table "2020 ""sales""" (amount integer, updated_at timestamp);
  create table "order_trapped" ("#" integer primary key, updated integer);
  create table "$" (id integer);
  create table "two\nlines" (id integer);
  create view recent as select * from Invoice;
  insert into Invoice values (1, '2020-01-01 00:00:00', '2020-01-02 00:00:00');
  insert into "order" values (1, 2, '1980-01-01', 'ann');
  insert into "2020 ""sales""" values (5, null);
  insert into order_trapped values (1, 0);
  insert into "$" values (1);`;

function sqliteProject() {
  const project = new Project();
  const database = new DatabaseSync(project.path('data/shop.db'));
  database.exec(TABLES);
  database.close();
  return project;
}

async function rowsLoaded(project, spec) {
  expect((await project.cli('check', spec)).stdout).toBe(`${spec} has no mistakes.\n`);
  const { stdout, status } = await project.cli('run', spec, '--json');
  expect(status, stdout).toBe(0);
  return JSON.parse(stdout).loads.reduce((sum, { counts }) => sum + counts.inserted, 0);
}

test("a database's tables get loads that run, whatever they are called", async () => {
  const project = sqliteProject();
  await project.cli('init', 'data/shop.db', '--out', 't.load');
  await expect(project.read('t.load')).toMatchFileSnapshot('draft-database.snapshot.load');
  expect(await rowsLoaded(project, 't.load')).toBe(5);
});

test('a DuckDB file is not taken for the warehouse of the spec of its name', async () => {
  const project = new Project();
  await project.sql(`${TABLES} create schema old; create table old.Invoice as from Invoice`, 'shop.duckdb');
  await project.cli('init', 'shop.duckdb', '--out', 'shop.load');
  expect(project.read('shop.load')).toContain('load old_invoice {');
  expect(await rowsLoaded(project, 'shop.load')).toBe(6);
});

test('a variable names the database, and `--table` its tables and views', async () => {
  const project = sqliteProject().write('.env', 'SHOP=data/shop.db');
  const { stdout } = await project.cli('init', '--env', 'SHOP', '--table', 'invoice', '--table', 'recent');
  expect(stdout.match(/^(connection|load) .*/gm)).toEqual([
    "connection shop sqlite env 'SHOP'",
    'load invoice {',
    'load recent {',
  ]);
});

test.each([
  [[], 'Name some data files'],
  [['--env', 'LOADSPEC_UNSET'], 'LOADSPEC_UNSET is not set'],
  [['--env', 'postgres://ann:hunter2@127.0.0.1/a'], 'takes the name of a variable'],
  [['mssql://ann:hunter2@127.0.0.1/a'], 'leads to no database'],
  [['host=127.0.0.1 password=hunter2'], 'leads to no database'],
  [['data/shop.db', 'a.csv'], 'from one database'],
  [['a.csv', '--table', 't'], 'these are files'],
  [['data/shop.db', '--table', 'invoce'], 'Did you mean `Invoice`?'],
])('init %j is refused', async (args, expected) => {
  const { status, output } = await sqliteProject()
    .write('a.csv', 'a\n1\n')
    .cli('init', ...args);
  expect(status).not.toBe(0);
  expect(output).toContain(expected);
  expect(output).not.toContain('hunter2');
});
