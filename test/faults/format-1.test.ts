// Warehouses that release 0.1.0 wrote must go on working. format-1/ has one as SQL, with its spec and files.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DuckDBInstance } from '@duckdb/node-api';
import { Project } from '../engine/project';

/** The files are copies, so their times are not the recorded ones, and their SHA-256 digests must vouch for them. */
async function released() {
  const project = new Project();
  fs.cpSync('test/faults/format-1', project.folder, { recursive: true });
  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  const file = project.path('t.duckdb').replaceAll("'", "''");
  await connection.run(`attach '${file}' as w; use w; ${project.read('warehouse.sql')} use memory; detach w`);
  connection.closeSync();
  instance.closeSync();
  return project;
}

const lines = async (project, sql) => (await project.rows(`${sql} order by all`)).map((row) => row.join());
const ORDERS = 'select id, amount, price from orders';

test('a warehouse of format 1 has nothing new to read, and its runs can be taken back and done again', async () => {
  const project = await released();
  const idle = { status: 'ok', notices: [], counts: { read: 0 } };
  expect(await project.report()).toMatchObject({ run: 5, loads: [idle, idle, idle] });
  const meanings = "select load, count(distinct state ->> 'meaning') from _loadspec.states group by load";
  expect(await lines(project, meanings)).toEqual(['log,1', 'orders,1', 'products,1']);
  expect(await project.cli('reconcile', 't.load')).toMatchObject({ status: 0 });

  const history = 'select id, amount, valid_from, valid_to from orders_history';
  const whole = await lines(project, history);
  expect((await project.cli('undo', 't.load')).output).toContain('Took back run 4');
  expect(await lines(project, ORDERS)).toEqual(['1,10.00,2', '2,20.00,5', '4,40.00,2']);
  expect(await lines(project, 'select item, valid_to from products_history')).toEqual(['ink,', 'pen,']);
  expect((await project.cli('undo', 't.load')).output).toContain('Took back run 3');
  expect((await project.report()).loads.map(({ counts }) => counts.read)).toEqual([2, 2, 1]);
  expect(await lines(project, history)).toEqual(whole);
  expect(await lines(project, 'select id, _status from orders_trapped')).toEqual([
    '3,pending',
    '4,approved',
    '5,pending',
  ]);
});

test('a warehouse of format 1 takes further files and decisions, and honours what it has on record', async () => {
  const project = await released();
  project.write('log.csv', `${project.read('log.csv')}opened\n`);
  project.write('products_2025-03-01.csv', 'item,price\npen,3\npad,8\n');
  // The rows that were deleted, corrected, rejected and left pending all come again, with a new one.
  project.write('orders_3.csv', `${project.read('orders_1.csv')}6,2025-03-01,pad,60\n`);
  expect((await project.report()).loads).toMatchObject([
    { counts: { unchanged: 1, updated: 1 } },
    { counts: { inserted: 1, superseded: 2, unchanged: 1, rejected: 1, trapped: 1, pending: 1 } },
    { counts: { read: 1, rows: 4 } },
  ]);
  expect(await project.cli('review', 'approve', 't.load', '814ac698566a7ce9')).toMatchObject({ status: 0 });
  expect(await lines(project, ORDERS)).toEqual(['1,11.00,3', '3,500.00,3', '4,40.00,3', '6,60.00,8']);
  expect(await project.cli('reconcile', 't.load')).toMatchObject({ status: 0 });
});
