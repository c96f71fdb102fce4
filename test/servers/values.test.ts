import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { expectExactValues, projectOn, type Sample, TEXTS, TRAPPED } from '../engine/source-values';
import { startMariadb } from './mariadb-server';
import { startPostgres } from './postgres-server';
import type { TestServer } from './programs';

const MIRROR = ['from src.samples', 'strategy mirror', 'key id'];
const hex = (text) => Buffer.from(text).toString('hex');
const same = (...texts: string[]) => texts.map((text): [string, string] => [`'${text}'`, text]);
const trapped = (...texts: string[]) => texts.map((text): [string, typeof TRAPPED] => [`'${text}'`, TRAPPED]);
const on = (kind, url, ...clauses) => projectOn(`${kind} env 'SOURCE'`, ...clauses).write('.env', `SOURCE=${url}`);

async function approveOnly(project, correction) {
  const [[id]] = await project.rows(`select _review_id from t_trapped`);
  const { status, output } = await project.cli('review', 'approve', 't.load', id, '--set', correction);
  expect(status, output).toBe(0);
}

describe('PostgreSQL', () => {
  let server: TestServer;
  beforeAll(async () => void (server = await startPostgres()));
  afterAll(() => server.stop());

  // prettier-ignore
  const SCALARS: Sample[] = [
    ['bigint', 'BIGINT', ...same('-9223372036854775808', '9223372036854775807')],
    ['boolean', 'BOOLEAN', ...same('true', 'false')],
    ['numeric(38, 10)', 'DECIMAL(38,10)', ...same('9999999999999999999999999999.9999999999'), ...trapped('NaN')],
    ['numeric(2, 2)', 'DECIMAL(3,2)', ...same('0.50')],
    ['numeric', 'DECIMAL(38,3)', ['1.000', '1.000'], ['1e20', '100000000000000000000.000'], ['1.234', '1.234'], ...trapped('NaN', '1e40')],
    ['float8', 'DOUBLE', ...same('0.30000000000000004', '5e-324', '1.7976931348623157e+308'), [`'NaN'`, 'nan'], [`'-Infinity'`, '-inf']],
    ['float4', 'FLOAT', ...same('0.1', '16777216.0')],
    ['date', 'DATE', ...same('2024-02-01', 'infinity', '12345-01-01'), [`'0044-03-15 BC'`, '0044-03-15 (BC)']],
    ['timestamp', 'TIMESTAMP', ...same('2024-02-01 10:00:00.000001', '-infinity'), ...trapped('294276-01-01')],
    ['timestamptz', 'TIMESTAMP WITH TIME ZONE', [`'1880-01-01 00:30+02'`, '1879-12-31 22:30:00+00'], [`'0044-03-15 10:00+00 BC'`, '0044-03-15 (BC) 10:00:00+00']],
    ['text', 'VARCHAR', ...TEXTS.map((text): [string, string] => [`convert_from(decode('${hex(text)}', 'hex'), 'utf8')`, text])],
    ['char(4)', 'VARCHAR', [`'a'`, 'a   ']],
  ];

  test('values arrive exactly, whatever the settings of the database', async () => {
    const { url, sql } = await server.newDatabase();
    const settings = [
      ...[`datestyle = 'SQL, DMY'`, `timezone = 'Europe/Amsterdam'`, 'extra_float_digits = -5'],
      ...[`bytea_output = 'escape'`, `intervalstyle = 'iso_8601'`, `client_encoding = 'LATIN1'`],
    ];
    await sql(`create type mood as enum ('ok'); create domain price as numeric(5, 2); create domain dear as price;
      ${settings.map((setting) => `alter database ${url.split('/').at(-1)} set ${setting};`).join('')}`);
    // prettier-ignore
    await expectExactValues(on('postgres', url, ...MIRROR), sql, [
      ...SCALARS,
      ['money', 'DECIMAL(38,2)', [`'-1234567.89'`, '-1234567.89']],
      ['time', 'TIME', ...same('24:00:00', '10:00:00.000001')],
      ['timetz', 'TIME WITH TIME ZONE', ...same('10:00:00+05:30')],
      ['interval', 'INTERVAL', ...same('1 year 2 months -3 days 100:05:06.000007', '-1 month 3 days -00:00:00.5', '00:00:00')],
      ['bytea', 'BLOB', [`decode('00ff5c0a', 'hex')`, '\\x00\\xFF\\x5C\\x0A'], [`''`, '']],
      ['uuid', 'UUID', ...same('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')],
      ['json', 'JSON', ...same('{"a":\n 12345678901234567890.10, "a": "\\n"}', 'null'), ...trapped('"\\ud800"')],
      ['jsonb', 'JSON', ...same('{"a": [1.10, "\\\\"]}')],
      ['mood', 'VARCHAR', ...same('ok')],
      ['dear', 'DECIMAL(5,2)', ...same('1.50')],
      ['bit(3)', 'VARCHAR', ...same('010')],
      ['int4range', 'VARCHAR', ...same('[1,3)')],
      ['integer[]', 'INTEGER[]', [`'{1,NULL}'`, '[1, NULL]'], [`'{}'`, '[]'], ...trapped('{{1},{2}}', '[0:1]={1,2}')],
      ['integer[][]', 'VARCHAR', ...same('{{1},{2}}')],
      ['text[]', 'VARCHAR[]', [`array['', 'NULL', null, 'a,{"b\\', 'c']`, `['', 'NULL', NULL, 'a,{"b\\\\', c]`]],
      ['price[]', 'DECIMAL(5,2)[]', [`'{1.5}'`, '[1.50]'], ...trapped('{NaN}')],
      ['bytea[]', 'BLOB[]', [`array['a'::bytea]`, '[a]']],
      ['timestamptz[]', 'TIMESTAMP WITH TIME ZONE[]', [`'{2024-01-01 01:00+01}'`, `['2024-01-01 00:00:00+00']`]],
    ]);
  });

  test("Redshift's cursor gives the same values", async () => {
    const { url, sql } = await server.newDatabase();
    await expectExactValues(on('redshift', url, ...MIRROR), sql, SCALARS);
    await sql('insert into samples (id) select generate_series(1000, 3499)');
    expect((await on('redshift', url, ...MIRROR).run()).counts.read).toBeGreaterThan(2500);
  });

  test('a very long value, among rows that are read in parallel, and a lone empty text', async () => {
    const { url, sql } = await server.newDatabase();
    await sql(`create table big as select repeat(E'x\\n', case when n = 50000 then 6000000 else n % 100 end) as v
      from generate_series(1, 100000) as n`);
    const project = on('postgres', url, 'from src.big', 'strategy replace');
    await project.run();
    const totals = `select count(v), sum(length(v)), max(length(v)) from`;
    expect(await project.rows(`${totals} t`)).toEqual(await sql(`${totals} big`));
  });

  test('a corrected row keeps its other values', async () => {
    const { url, sql } = await server.newDatabase();
    await sql(`create table samples as select 1 as id, 'NaN'::numeric(5, 2) as n, '\\x00ff'::bytea as b, '' as e,
      ' p ' as p, array['', 'a, b', null] as a, 'infinity'::date as d, 'NaN'::float8 as f, interval '-1 day' as i`);
    const project = on('postgres', url, ...MIRROR);
    await project.run();
    await approveOnly(project, 'n=1.5');
    await project.run();
    expect(await project.rows('select n, b, e, p, a, d, f, i from t')).toEqual([
      ['1.50', '\\x00\\xFF', '', ' p ', `['', 'a, b', NULL]`, 'infinity', 'nan', '-1 day'],
    ]);
  });

  test('bytes that are no UTF-8 trap their row', async () => {
    const { url, sql } = await server.newDatabase();
    await sql(`create database bytes encoding 'SQL_ASCII' template template0`);
    const bytes = url.replace(/\w+$/, 'bytes');
    const query = `select 1 as id, ''Zoë'' as v union all select 2, convert_from(''\\x5ae9'', ''SQL_ASCII'')`;
    const project = on('postgres', bytes, `from src query '${query}'`, 'strategy replace');
    expect((await project.run()).counts).toMatchObject({ inserted: 1, trapped: 1 });
    expect(await project.rows('select v from t')).toEqual([['Zoë']]);
  });
});

describe('MariaDB', () => {
  let server: TestServer;
  beforeAll(async () => void (server = await startMariadb()));
  afterAll(() => server.stop());

  const lenient = (sql) => (text) => sql(`set sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+02:00'; ${text}`);

  test('values arrive exactly, whatever the settings of the server', async () => {
    const { url, sql } = await server.newDatabase();
    await sql(`set global sql_mode = 'TRADITIONAL,ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,EMPTY_STRING_IS_NULL',
      global time_zone = '-07:00', global sql_select_limit = 2`);
    // prettier-ignore
    await expectExactValues(on('mysql', url, ...MIRROR), lenient(sql), [
      ['bigint unsigned', 'UBIGINT', ...same('18446744073709551615')],
      ['int(5) zerofill', 'UINTEGER', ...same('42')],
      ['tinyint(1)', 'TINYINT', ...same('1', '-7')],
      ['bit(1)', 'BOOLEAN', ['1', 'true']],
      ['bit(64)', 'UBIGINT', ['18446744073709551615', '18446744073709551615']],
      ['decimal(38, 10)', 'DECIMAL(38,10)', ...same('-9999999999999999999999999999.9999999999')],
      ['decimal(65, 2) zerofill', 'DECIMAL(38,2)', ...same('1.25'), ...trapped('1e50')],
      ['float', 'FLOAT', ...same('0.1', '16777216.0', '1.2345678')],
      ['double', 'DOUBLE', ...same('0.30000000000000004', '1e+300')],
      ['date', 'DATE', ...same('0001-01-01', '2024-02-29'), ...trapped('0000-00-00', '2024-00-10', '2023-02-29')],
      ['datetime(6)', 'TIMESTAMP', ...same('9999-12-31 23:59:59.999999'), ...trapped('0000-00-00')],
      ['timestamp(6) null', 'TIMESTAMP WITH TIME ZONE', [`'2024-01-01 01:00:00.000001'`, '2023-12-31 23:00:00.000001+00'], ...trapped('0000-00-00')],
      ['time(6)', 'INTERVAL', ...same('838:59:59', '-00:00:00.000001')],
      ['year', 'SMALLINT', ...same('2024'), ['0', '0']],
      ['text', 'VARCHAR', ...[...TEXTS, 'a\0b'].map((text): [string, string] => [`x'${hex(text)}'`, text])],
      ['char(4) character set latin1', 'VARCHAR', ...same('é€')],
      ['blob', 'BLOB', [`x'00ff5c0a'`, '\\x00\\xFF\\x5C\\x0A'], [`''`, '']],
      ['json', 'JSON', ...same('{"a": 1.10}')],
      ['uuid', 'UUID', ...same('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')],
      [`set('a', 'b')`, 'VARCHAR', ...same('a,b', '')],
    ]);
    await sql('set global sql_mode = default, global sql_select_limit = default');
  });

  test('a date that is no day counts as none, for a backfill and for the watermark', async () => {
    const { url, sql } = await server.newDatabase();
    await lenient(sql)(`create table samples (id int, d date, key (d));
      insert into samples values (1, '2023-05-01'), (2, '2024-05-01'), (3, '0000-00-00'), (4, '2026-00-00')`);
    const project = on('mysql', url, 'from src.samples', 'strategy upsert', 'key id', 'date d', 'backfill by d');
    expect((await project.run()).counts).toMatchObject({ rows: 2, pending: 2 });
    await lenient(sql)(`insert into samples values (5, '2020-02-31'), (6, '0000-00-00')`);
    expect((await project.run()).counts).toMatchObject({ read: 5, pending: 4 });
  });

  test.each(['date', 'datetime(6)', 'timestamp(6) null'])(
    'an index finds the new rows and zero dates of a %s',
    async (type) => {
      const { url, sql } = await server.newDatabase();
      await lenient(sql)(`create table samples (id int, d ${type}, key (d));
      insert into samples select seq, '2000-01-01' + interval seq day from seq_1_to_3000; analyze table samples`);
      const project = on('mysql', url, 'from src.samples', 'strategy upsert', 'key id', 'date d lookback 0 days');
      await project.run();
      await lenient(sql)(`insert into samples values (0, 0); set global log_output = 'TABLE', global general_log = 1`);
      expect((await project.run()).counts).toMatchObject({ read: 2, trapped: 1 });
      const [[read]] = await sql(`set global general_log = 0;
      select argument from mysql.general_log where argument like 'select source%' order by event_time desc limit 1`);
      expect((await sql(`explain ${read}`))[0]).toContain('range');
    },
  );
});
