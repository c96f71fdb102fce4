import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Project } from '../engine/project';
import { startPostgres } from './postgres-server';

const SPEC = `connection src postgres env 'SRC_URL'
load mirrored {
  from src.public.orders
  strategy mirror
  key id
  date modified lookback 0 seconds
  backfill by placed
  publish to src.dw.mirrored
}
load upserted {
  from src.public.orders
  strategy upsert
  key id
  date modified
  keys from src query 'select id from orders'
  backfill by placed
  publish to src.dw.upserted
}
load events {
  from src.public.events
  strategy append
  date at
  backfill by placed
  publish to src.dw.events
}
`;

const SOME_DAY = `date '2019-01-01' + (random() * 1800)::int`;
const SOME_ROW = 'id = (select (random() * 3000)::int)';
const CHANGES = [
  `insert into orders (amount, placed, modified) values (random() * 100, ${SOME_DAY}, now())`,
  `update orders set amount = amount + 1, modified = now() where ${SOME_ROW}`,
  `update orders set placed = ${SOME_DAY}, modified = now() where ${SOME_ROW}`,
  `delete from orders where ${SOME_ROW}`,
  `insert into events select 'twice', ${SOME_DAY}, now() from generate_series(1, 2)`,
];

let server;
beforeAll(async () => void (server = await startPostgres()));
afterAll(() => server?.stop());

/** Commits a while after it has taken its dates, as a busy application does. */
async function write(url, pause, isOver) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`select setseed(${pause / 1000})`);
  let commits = 0;
  for (; !isOver(); commits++) {
    await client.query(`begin; ${CHANGES[commits % CHANGES.length]}`);
    await sleep(pause);
    await client.query('commit');
  }
  await client.end();
  return commits;
}

test('with writers at work through a backfill and ten runs, one more run makes everything agree', async () => {
  const { url, sql } = await server.newDatabase();
  await sql(`create schema dw;
    create table orders (id serial primary key, amount numeric(12, 2), placed date, modified timestamptz);
    insert into orders (amount, placed, modified) select n, ${SOME_DAY}, now() - n * interval '1 hour' from generate_series(1, 3000) n;
    create table events as select 'old' as what, placed, modified as at from orders`);
  const project = new Project(SPEC).write('.env', `SRC_URL=${url}`);
  const succeeds = async (command) => {
    const { status, output } = await project.cli(command, 't.load');
    expect(status, output).toBe(0);
  };

  let isOver = false;
  const writers = [10, 400].map((pause) => write(url, pause, () => isOver));
  try {
    for (let run = 0; run <= 10; run++) await succeeds('run');
  } finally {
    isOver = true;
  }
  expect((await Promise.all(writers))[0]).toBeGreaterThan(CHANGES.length);
  await succeeds('run');

  await succeeds('reconcile');
  for (const [source, published, columns] of [
    ['orders', 'dw.mirrored', '*'],
    ['orders', 'dw.upserted', '*'],
    ['events', 'dw.events', 'what, placed, at'],
  ]) {
    const rowsOf = (table) => sql(`select ${columns} from ${table} order by 1, 2, 3`);
    expect(await rowsOf(published)).toEqual(await rowsOf(source));
  }
});
