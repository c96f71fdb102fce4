import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { expectExactValues, projectOn, TEXTS, TRAPPED } from './source-values';

function onSqlite(...clauses: string[]) {
  const project = projectOn(`sqlite 'app.db'`, ...clauses);
  const sql = (text) => {
    const database = new DatabaseSync(project.path('app.db'));
    database.exec(text);
    database.close();
  };
  return { project, sql };
}

const asText = (text) => `cast(x'${Buffer.from(text).toString('hex')}' as text)`;

test('columns take their declared types, and a value of another kind traps its row', async () => {
  const { project, sql } = onSqlite('from src.samples', 'strategy mirror', 'key id');
  // prettier-ignore
  await expectExactValues(project, sql, [
    ['integer', 'BIGINT', ['9223372036854775807', '9223372036854775807'], [`'many'`, TRAPPED], [`x'31'`, TRAPPED]],
    ['numeric(10, 2)', 'DECIMAL(10,2)', ['0.99', '0.99'], ['2', '2.00'], [`'n/a'`, TRAPPED]],
    ['decimal(30, 8)', 'DECIMAL(30,8)', ['1.5e-7', '0.00000015'], ['1.1e21', '1100000000000000000000.00000000']],
    ['real', 'DOUBLE', ['0.1 + 0.2', '0.30000000000000004'], ['-9e999', '-inf'], [`'x'`, TRAPPED]],
    ['boolean', 'BOOLEAN', ['1', 'true'], ['2', TRAPPED]],
    ['date', 'DATE', [`'2024-02-29 00:00:00'`, '2024-02-29'], [`'2023-02-29'`, TRAPPED]],
    ['datetime', 'TIMESTAMP', [`'2024-01-01T10:00'`, '2024-01-01 10:00:00'], [`'2024-01-01 01:00:00.000001+02:00'`, '2023-12-31 23:00:00.000001'], ['1700000000', TRAPPED]],
    ['time', 'TIME', [`'10:30'`, '10:30:00'], [`'25:00'`, TRAPPED]],
    ['nvarchar(5)', 'VARCHAR', ...[...TEXTS, 'a\0b', '\x01'].map((text): [string, string] => [asText(text), text])],
    ['blob', 'BLOB', [`x'00ff'`, '\\x00\\xFF'], [`x''`, '']],
    ['json', 'JSON', [`'{"a": 1.10}'`, '{"a": 1.10}'], [`'{'`, TRAPPED]],
    ['', 'DECIMAL(18,1)', ['1', '1.0'], ['0.5', '0.5']],
  ]);
});

test('a number or a time that is finer than its declared type is trapped, and never rounded', async () => {
  const { project, sql } = onSqlite('from src.e', 'strategy replace');
  sql(`create table e (i integer, n numeric(5, 2), d date); insert into e values (1.5, 0.1 + 0.2, '2024-01-01 10:00')`);
  await project.run();
  expect(await project.rows('select _rules from t_trapped')).toEqual([['invalid_d, invalid_i, invalid_n']]);
});

test('bytes that are no UTF-8 trap their row', async () => {
  const { project, sql } = onSqlite('from src.main.people', 'strategy replace');
  sql(`create table people (name text); insert into people values ('Zoë'), (cast(x'5ae9' as text))`);
  expect((await project.run()).counts).toMatchObject({ inserted: 1, trapped: 1 });
  expect(await project.rows('select name from t')).toEqual([['Zoë']]);
});

test.each(['datetime', 'text'])('dates in a %s column are compared by time, not by spelling', async (type) => {
  const { project, sql } = onSqlite(
    'from src.e',
    'strategy upsert',
    'key id',
    'date at lookback 0 seconds',
    'backfill by at',
  );
  sql(`pragma encoding = 'UTF-16le'; create table e (id integer, at ${type});
    insert into e values (1, '2023-12-31T23:00:00-02:00'), (2, '2024-01-05T10:00:00Z'), (3, '2024-01-05 11:00+02:00')`);
  expect((await project.run()).counts).toMatchObject({ rows: 3 });
  sql(`insert into e values (4, '2024-01-05 10:00:00'), (5, '2024-01-04T23:00-11:00'), (6, '5 Jan 2024 12:00')`);
  expect((await project.run()).counts).toMatchObject({ read: 4, inserted: 3 });
});

test('a load sees what another process has committed to the log, and nothing of its open transaction', async () => {
  const { project } = onSqlite('from src.e', 'strategy replace');
  const script = `const database = new (require('@photostructure/sqlite').DatabaseSync)(process.argv[1]);
    database.exec('pragma journal_mode = wal; create table e (id int); insert into e values (1); begin; insert into e values (2)');
    console.log('writing');
    process.stdin.on('end', () => database.close()).resume()`;
  const writer = spawn(process.execPath, ['-e', script, project.path('app.db')]);
  await once(writer.stdout, 'data');
  onTestFinished(() => once(writer.stdin.end() && writer, 'exit').then(() => undefined));
  await project.run();
  expect(await project.rows('select id from t')).toEqual([['1']]);
});

test('a query is one select, and a failure names its cause', async () => {
  const failureOf = (source, prepare: (made) => unknown = ({ sql }) => sql('create table people (id int)')) => {
    const made = onSqlite(`from ${source}`, 'strategy replace');
    prepare(made);
    return made.project.failure();
  };
  expect(await failureOf('src.people', () => undefined)).toMatch(/app\.db of the connection `src` does not exist/);
  expect(await failureOf('src.people', ({ project }) => project.write('app.db', 'id\n'.repeat(99)))).toMatch(
    /`src`.*not a database/,
  );
  expect(await failureOf('src.peple')).toMatch(/no table `peple`.*`people`/);
  expect(await failureOf(`src query 'select 1; delete from people'`)).toMatch(/one `select`/);
  expect(await failureOf(`src query 'select nme from people'`)).toMatch(/`src`.*no such column: nme/);

  const { project, sql } = onSqlite(
    `from src query 'select id + 1 as "a""b", ''; -- x'' as v from people; -- done'`,
    'strategy replace',
  );
  sql('create table people (id int); insert into people values (1)');
  await project.run();
  expect(await project.rows('select a_b, v from t')).toEqual([['2', '; -- x']]);
});
