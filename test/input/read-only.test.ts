import fs from 'node:fs';
import { expect, test } from 'vitest';
import { arityOf } from '../../server/src/analysis/catalog';
import { WRITING_FUNCTIONS } from '../../server/src/sources/read-only';
import { literal } from '../../server/src/sql/quote';
import { Project } from '../engine/project';

const OWN = 'create table mine as select 1 as n; create sequence counter';

function writersInto(out: string): string[] {
  const logging = `enable_logging(storage = 'file', storage_path = ${out})`;
  return [
    'select 1; delete from mine',
    'select 1); delete from mine; select (1',
    'insert into mine values (2) returning n',
    `copy mine to ${out}`,
    `attach ${out} as other`,
    `export database ${out}`,
    `set profiling_output = ${out}`,
    'pragma enable_profiling',
    `call ${logging}`,
    'explain analyze delete from mine',
    'with x as (insert into mine values (2) returning n) select * from x',
    'from (with x as (delete from mine returning n) from x)',
    `with x as (copy mine to ${out}) select 1`,
    "select nextval('counter')",
    "select ('counter').SetVal(9)",
    `from ${logging}`,
    `from mine where exists (from system.main."Enable_Profiling"(format := 'json', save_location := ${out}))`,
    'from force_checkpoint()',
    `from query(${literal(`from ${logging}`)})`,
    `from json_execute_serialized_sql(json_serialize_sql(${literal(`from ${logging}`)}))`,
  ];
}

test('no query can write, wherever it stands', async () => {
  const project = new Project();
  await project.sql(OWN, 't.duckdb');
  await project.sql(OWN, 'other.duckdb');
  const queries = writersInto(literal(project.path('written')));
  const reading = "with x as (from mine) select n, 'nextval(1); copy' as query from x, range(1);";
  const loads = [...queries, reading].flatMap((sql, index) => [
    `load own${index} {\nfrom query ${literal(sql)}\nstrategy replace\n}`,
    `load remote${index} {\nfrom other query ${literal(sql)}\nstrategy replace\n}`,
  ]);
  project.write('t.load', ["connection other duckdb 'other.duckdb'", ...loads].join('\n'));

  const refusal = expect.stringMatching(/is read-only, and takes one `select`|syntax error/);
  const errors = (await project.report()).loads.map(({ error }) => error);
  expect(errors).toEqual([...queries.flatMap(() => [refusal, refusal]), null, null]);
  for (const sql of queries)
    expect(await project.cli('query', 't.load', sql), sql).toMatchObject({ status: 1, stderr: refusal });
  expect(await project.rows('select n, last_value from mine, duckdb_sequences()')).toEqual([['1', null]]);
  expect(fs.readdirSync(project.folder).sort()).toEqual(['other.duckdb', 't.duckdb', 't.load']);
});

// A new version of DuckDB fails this until its new functions have been judged.
test("each of DuckDB's functions that might write is refused, or known to read", async () => {
  const reads =
    /^(duckdb_|pragma_|parquet_|read_|test_|sql_|current_|arrow_scan|histogram|json_(each|tree)$|repeat|uuid|(check_peg_parser|currval|error|gen_random_uuid|generate_series|glob|icu_calendar_names|pg_timezone_names|query_table|random|range|seq_scan|setseed|sleep_ms|sniff_csv|stats|summary|unnest|vector_type|which_secret)$)/;
  const names = await new Project('').rows(
    "select distinct function_name from duckdb_functions() where has_side_effects or function_type like 'table%'",
  );
  expect(names.length).toBeGreaterThan(100);
  expect(names.flat().filter((name) => WRITING_FUNCTIONS.has(name) === reads.test(name))).toEqual([]);
  expect([...WRITING_FUNCTIONS].filter(arityOf), 'those that an expression can call').toEqual([]);
});
