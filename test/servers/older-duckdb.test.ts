// Users open the warehouse with their own tools, which may be older than Loadspec's DuckDB.
import { expect, onTestFinished, test } from 'vitest';
import { projectOn } from '../engine/source-values';
import { startPostgres } from './postgres-server';
import { findProgram, runProgram } from './programs';

const VALUES = {
  exact: `'9999999999999999999999999999.9999999999'::numeric(38, 10)`,
  single: `0.1::float4`,
  odd: `'NaN'::float8`,
  flag: 'true',
  words: `'é ' || repeat('long ', 2000)`,
  day: `'infinity'::date`,
  moment: `'2024-02-01 10:00:00.000001'::timestamp`,
  zoned: `'2024-02-01 10:00+02'::timestamptz`,
  clock: `'10:00:00+05:30'::timetz`,
  span: `'1 month -3 days'::interval`,
  bytes: `'\\x00ff'::bytea`,
  token: `'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid`,
  document: `'{"a": [1.10]}'::jsonb`,
  list: 'array[1, null]',
};

test('DuckDB 1.5 reads the same tables, history, trapped rows and records, and may add a table', async () => {
  const program = findProgram('duckdb');
  expect(runProgram(program, ['--version'])).toMatch(/^v1\.5\./);
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  const { url, sql } = await server.newDatabase();
  const values = Object.entries(VALUES).map(([name, value]) => `${value} as ${name}`);
  await sql(`create table things as select id, id % 7 as n, ${values} from generate_series(1, 300) as id`);
  const clauses = ['from src.things', 'strategy mirror', 'key id', 'keep history', 'trap round when id % 100 = 0'];
  const project = projectOn("postgres env 'SOURCE'", ...clauses).write('.env', `SOURCE=${url}`);
  await project.run();
  await sql('update things set n = 9 where id < 10; delete from things where id = 10');
  expect((await project.run()).counts).toMatchObject({ updated: 9, deleted: 1, pending: 3 });

  const settings = `set autoinstall_known_extensions = false; set autoload_known_extensions = false`;
  const older = (statement) =>
    runProgram(program, ['-no-init', '-json', '-cmd', settings, project.path('t.duckdb'), statement], {
      env: { ...process.env, TZ: 'UTC' },
      maxBuffer: 1 << 26,
    });
  const tables = await project.rows(
    `select format('{}."{}"', table_schema, table_name) from information_schema.tables`,
  );
  expect(tables.flat()).toEqual(expect.arrayContaining(['main."t"', 'main."t_history"', 'main."t_trapped"']));
  for (const [table] of tables) {
    const select = `select to_json(list(r order by r))::varchar from (select columns(*)::varchar from ${table}) as r`;
    expect(JSON.parse(older(select)).map(Object.values), table).toEqual(await project.rows(select));
  }
  older('create table mine as from t; checkpoint');
  expect((await project.run()).counts).toMatchObject({ unchanged: 296, rows: 296 });
});
