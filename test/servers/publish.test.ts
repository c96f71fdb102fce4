import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { gunzipSync } from 'node:zlib';
import { GetObjectCommand, ListObjectsV2Command } from '@aws-sdk/client-s3';
import { from as copyFrom } from 'pg-copy-streams';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { PostgresClient } from '../../server/src/sources/databases/postgres/client';
import { Project } from '../engine/project';
import { startPostgres } from './postgres-server';
import { PASSWORD, type TestDatabase, type TestServer } from './programs';
import { type S3Server, startS3 } from './s3-server';

const POSTGRES = "connection dw postgres env 'DW'";
const MIRROR = ["from 'a.csv'", 'strategy mirror', 'key id', 'limit deletes 100%'];
const KEYLESS = ["from 'a.csv'", 'strategy replace', 'limit deletes 100%'];

let server: TestServer;
beforeAll(async () => void (server = await startPostgres()));
afterAll(() => server?.stop());

/** A load `t` that is published to `mart.t` of a new database. */
class Publishing extends Project {
  db!: TestDatabase;

  static async start(clauses, { connection = POSTGRES, db = undefined as TestDatabase | undefined } = {}) {
    const project = new Publishing(`${connection}\nload t {\n${clauses.join('\n')}\npublish to dw.mart.t\n}\n`);
    project.db = db ?? (await server.newDatabase());
    return project.aim(project.db.url);
  }

  aim(url) {
    return this.write('.env', `DW=${url}\n`);
  }

  edit(old, now) {
    return this.write('t.load', this.read('t.load').replace(old, now));
  }

  /** Runs on this source, checks that the two tables agree, and gives what was said of the publishing. */
  async publish(csv?: string, ...flags: string[]) {
    if (csv !== undefined) this.write('a.csv', `${csv.replaceAll(' / ', '\n')}\n`);
    const { published } = await this.run(...flags);
    await this.expectAgreement();
    return published?.[0].message.replace('Published to dw.mart.t: ', '');
  }

  async undo() {
    const { status, output } = await this.cli('undo', 't.load');
    expect(status, output).toBe(0);
    return output;
  }

  async expectAgreement() {
    const own = await this.rows("select columns('^[^_]') from t");
    const extra = /\nkey /.test(this.read('t.load')) ? undefined : -1;
    const theirs = (await this.db.sql('select * from mart.t')).map((row) => row.slice(0, extra));
    const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
    expect(sorted(theirs)).toEqual(sorted(own));
  }
}

function fromQuery(query) {
  return `from query '${query.replaceAll("'", "''")}'`;
}

/** A way to a database on loopback. `cuts` sees what the client sends, and may end the connection before or after it. */
async function proxyTo(url, cuts: (text: string) => 'before' | 'after' | undefined) {
  const address = new URL(url);
  const port = Number(address.port);
  const proxy = net.createServer((client) => {
    const database = net.connect(port, '127.0.0.1');
    for (const socket of [client, database]) socket.on('error', () => undefined).setNoDelay();
    client.on('close', () => database.end());
    database.pipe(client);
    client.on('data', (bytes) => {
      const cut = cuts(bytes.toString('latin1'));
      if (cut !== 'before') database.write(bytes);
      if (cut) client.destroy();
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  address.port = String((proxy.address() as net.AddressInfo).port);
  return address.href;
}

/** What holds for every kind of target. */
function testChanges(options: () => { connection?: string }) {
  test.each([
    ['a key', MIRROR, '1 inserted, 1 updated, 1 deleted.'],
    ['no key', KEYLESS, expect.anything()],
    ['an optional key', MIRROR.with(2, 'key optional id'), '1 inserted, 1 updated, 1 deleted.'],
  ])('with %s, the table follows runs, outages and undos', async (kind, clauses, said) => {
    const project = await Publishing.start(clauses, options());
    const twin = { 'a key': '', 'no key': ' / 1,a', 'an optional key': ' / ,a' }[kind];
    const rows = (csv) => `id,v / 1,a${twin} / ${csv}`;
    expect(await project.publish(rows('2,b / 3,c'))).toMatch('sent whole');
    expect(await project.publish()).toBeUndefined();
    expect(await project.publish(rows('2,B / 4,d'))).toEqual(said);
    expect(await project.undo()).toMatch(/dw.mart.t: \d inserted/);
    await project.expectAgreement();
    expect(await project.publish('id,v / 1,z / 5,e' + twin.replace('a', 'y'))).toMatch(/^\d inserted/);

    project.aim(project.db.url.replace(PASSWORD, 'wrong'));
    const error = await project.write('a.csv', 'id,v\n7,g\n').failure();
    expect(error).toMatch(/`t` is committed, but .* failed.*password/);
    await project.write('a.csv', 'id,v\n8,h\n').failure();
    for (let times = 0; times < 3; times++) expect((await project.cli('undo', 't.load')).status).toBe(1);
    expect(await project.aim(project.db.url).publish(rows('9,i'))).toMatch('sent whole');

    await project.undo();
    expect(await project.undo()).toMatch('emptied');
    expect(await project.db.sql('select count(*) from mart.t')).toEqual([['0']]);
    await project.publish();
  });

  test('new, widened, renamed and dropped columns and a new key follow, and grants stay', async () => {
    const project = await Publishing.start(MIRROR, options());
    await project.publish('id,n,v / 1,1,a / 2,2,b');
    await project.db.sql('grant select on mart.t to public');
    await project.publish('id,n,v,more / 1,1,a,x / 2,2,b,');
    await project.publish('id,n,v,more / 1,1.5,a,x / 2,2,b,');
    await project.edit('key id', 'key id\ncolumn w from "v"\nignore more').publish();
    await project.edit('key id', 'key w').publish('v,n,id / a,1, / b,2,', '--full');
    await project.edit('key w\ncolumn w from "v"\nignore more', 'key k').publish('k / 1', '--full');
    await project.edit('mirror\nkey k', 'replace').publish('k / 1 / 1', '--full');
    expect(await project.db.sql("select has_table_privilege('public', 'mart.t', 'select')")).toEqual([['t']]);
  });
}

describe('PostgreSQL', () => {
  testChanges(() => ({}));

  test('values arrive exactly', async () => {
    const cases = [
      ['18446744073709551615::ubigint', 'numeric(20,0)', '18446744073709551615'],
      [`${2n ** 127n - 1n}::uhugeint`, 'numeric(39,0)', `${2n ** 127n - 1n}`],
      ['4294967295::uinteger', 'bigint', '4294967295'],
      ['1.10::decimal(38, 2)', 'numeric(38,2)', '1.10'],
      ['0.1::double + 0.2::double', 'double precision', '0.30000000000000004'],
      ["'-inf'::float", 'real', '-Infinity'],
      ["'\\x00\\xFF'::blob", 'bytea', '\\x00ff'],
      ["''::blob", 'bytea', '\\x'],
      [`'{"b": 1.10, "b": 2}'::json`, 'json', '{"b": 1.10, "b": 2}'],
      [`['a"\\', null, 'NULL', '']`, 'text[]', '{"a\\"\\\\",NULL,"NULL",""}'],
      ["['\\x5C'::blob]", 'bytea[]', '{"\\\\x5c"}'],
      ['[]::integer[]', 'integer[]', '{}'],
      ['null::integer[]', 'integer[]', null],
      ['[[1], [2, 3]]', 'json', '[[1],[2,3]]'],
      ['{n: 9007199254740993}', 'json', '{"n":9007199254740993}'],
      ["timestamptz '2024-01-01 00:00:00.000001+02'", 'timestamp with time zone', '2023-12-31 22:00:00.000001+00'],
      ["timestamp '0044-03-15 (BC) 10:00:00'", 'timestamp without time zone', '0044-03-15 10:00:00 BC'],
      ["'2024-01-01 00:00:00.123456789'::timestamp_ns", 'text', '2024-01-01 00:00:00.123456789'],
      ["date 'infinity'", 'date', 'infinity'],
      ["interval '-14 months 3 days 100 hours 1 microsecond'", 'interval', '-1 years -2 mons +3 days 100:00:00.000001'],
      ["''", 'text', ''],
      ["chr(10) || '\\.' || chr(10) || ' é😀\"'", 'text', '\n\\.\n é😀"'],
    ];
    const query = `select ${cases.map(([sql], at) => `${sql} as c${at}`).join(', ')}`;
    const project = await Publishing.start([fromQuery(query), 'strategy mirror', 'key c0, c8']);
    await project.run();
    await project.run('--full');
    const types = "select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 'mart.t'::regclass";
    expect((await project.db.sql(`${types} and attnum > 0 order by attnum`)).flat()).toEqual(cases.map((c) => c[1]));
    expect(await project.db.sql("set timezone = 'UTC'; select * from mart.t")).toEqual([cases.map((c) => c[2])]);
  });

  test.each([
    ["select 'a' || chr(0) as note", /`note` has a value with a NUL/],
    [`select 1 as ${'é'.repeat(32)}`, /longer than the 63 bytes/],
  ])('what the server would refuse or cut is named: %s', async (query, message) => {
    const project = await Publishing.start([fromQuery(query), 'strategy replace']);
    expect(await project.failure()).toMatch(message);
    expect(await project.db.sql("select to_regclass('mart.t')")).toEqual([[null]]);
  });

  test('views and indexes outlast a widening, and one that would break stops the publish', async () => {
    const project = await Publishing.start(MIRROR);
    await project.publish('id,n,v / 1,1,a');
    await project.db.sql(
      `create view mart.a with (security_barrier) as select * from mart.t; create view mart.b as select n, v from mart.a;
       grant select on mart.b to public; comment on column mart.b.n is 'it''s n'; create index by_n on mart.t (n);
       alter default privileges grant select on tables to public`,
    );
    await project.publish('id,n,v / 1,1.5,a');
    await project.publish('id,v,n / 1,a,2.5', '--full');
    expect(
      await project.db.sql(
        `select n, has_table_privilege('public', 'mart.a', 'select'), has_table_privilege('public', 'mart.b', 'select'),
           col_description('mart.b'::regclass, 1), reloptions, to_regclass('mart.by_n') from mart.b, pg_class where oid = 'mart.a'::regclass`,
      ),
    ).toEqual([['2.5', 'f', 't', "it's n", '{security_barrier=true}', 'mart.by_n']]);
    expect(await project.edit('key id', 'key id\nignore v').failure()).toMatch(/view mart.a does not fit/);
    expect(await project.db.sql('select v from mart.b')).toEqual([['a']]);
    await project.db.sql('drop view mart.a cascade');
    await project.publish();
  });

  test("what is someone else's is taken over only with --force", async () => {
    const project = await Publishing.start(MIRROR);
    const { db } = project;
    const theirs = "create table mart.t (id integer primary key, old text); insert into mart.t values (1, 'x')";
    await db.sql(`create schema mart; ${theirs}`);
    expect(await project.write('a.csv', 'id,v\n1,a\n').failure()).toMatch(/did not make.*--force/);
    expect(await db.sql('select old from mart.t')).toEqual([['x']]);
    await project.publish(undefined, '--force');
    await db.sql(`drop table mart.t; ${theirs}`);
    expect(await project.failure()).toMatch('did not make');
    await db.sql('drop table mart.t');
    await project.publish();
    await db.sql('alter table mart.t add remark text');
    expect(await project.failure()).toMatch('`remark`, which Loadspec did not add');
    await project.publish(undefined, '--force');

    const rival = (await Publishing.start(MIRROR, { db })).write('a.csv', 'id,v\n2,b\n');
    expect(await rival.failure()).toMatch(/published by the load `t` of .*t\.duckdb/);
    await project.write('a.csv', 'id,v\n1,a\n3,c\n').run();
    await Promise.all([project.write('a.csv', 'id,v\n4,d\n').run('--force'), rival.run('--force')]);
    expect([[['4', 'd']], [['2', 'b']]]).toContainEqual(await db.sql('select * from mart.t'));
  });

  test('a restored warehouse, a journal that has run out and changes by hand end in the right table', async () => {
    const project = await Publishing.start(MIRROR);
    await project.publish('id,v / 1,a / 2,b');
    const backup = fs.readFileSync(project.path('t.duckdb'));
    await project.publish('id,v / 1,A / 2,b');
    project.write('t.duckdb', backup);
    expect(await project.publish('id,v / 1,a / 2,b / 3,c')).toBe(
      '3 rows sent whole; 1 inserted, 1 updated, 0 deleted.',
    );
    fs.rmSync(project.path('t.duckdb'));
    await project.publish('id,v / 1,a / 4,d');
    await project.db.sql('truncate mart.t');
    await project.publish();
    await project.sql('delete from t where id = 4', 't.duckdb');
    await project.publish();

    // Runs that change no row leave the journal nothing to lose.
    await project.publish('id,v / 1,a');
    for (let blanks = 1; blanks < 13; blanks++) await project.write('a.csv', `id,v\n1,a${' '.repeat(blanks)}\n`).run();
    expect(await project.publish('id,v / 1,b')).toBe('0 inserted, 1 updated, 0 deleted.');

    const spec = project.read('t.load');
    project.edit('publish to dw.mart.t', '');
    for (let id = 5; id < 17; id++) await project.write('a.csv', `id,v\n${id},x\n`).run();
    expect(await project.write('t.load', spec).publish()).toMatch('sent whole');
  });

  describe('a publish that is stopped is caught up exactly once', () => {
    /** Each version changes one row, adds one and removes one. The target logs every write. */
    async function logged() {
      const project = await Publishing.start(MIRROR);
      const version = (n) => project.write('a.csv', `id,v\n0,${n}\n${n + 1},0\n`);
      await version(0).publish();
      await project.db.sql(
        `create table log (op text);
         create function log() returns trigger language plpgsql as 'begin insert into log values (tg_op); return null; end';
         create trigger log after insert or update or delete on mart.t for each row execute function log()`,
      );
      const catchUp = async (n) => {
        const said = await project.aim(project.db.url).publish();
        expect(await project.db.sql('select count(*) from log group by op')).toEqual(Array(3).fill([String(n)]));
        return said;
      };
      return { project, version, catchUp };
    }

    test('by a connection that is cut around the commit', async () => {
      const { project, version, catchUp } = await logged();
      for (const [at, moment] of (['before', 'after'] as const).entries()) {
        let hasWritten = false;
        const cuts = (text) =>
          (hasWritten ||= text.includes('copy ')) && text.includes('commit') ? moment : undefined;
        project.aim(await proxyTo(project.db.url, cuts));
        expect(await version(at + 1).failure()).toMatch(/committed.*connection was lost/);
        expect(await catchUp(at + 1)).toBe(moment === 'before' ? '1 inserted, 1 updated, 1 deleted.' : undefined);
      }
    });

    test('by a kill at each step', async () => {
      const { project, version, catchUp } = await logged();
      const steps = ['begin', 'table_id::', 'create temp', 'copy ', '"false"', 'delete from "', 'update "'];
      steps.push('insert into "mart"."t"', 'insert into "mart"._loadspec', 'commit\0');
      for (const [at, step] of steps.entries()) {
        let seen = 0;
        const kills = (text) => {
          // The first commit is that of the preparations.
          if (text.includes(step) && ++seen === (step === steps.at(-1) ? 2 : 1)) child.kill('SIGKILL');
          return undefined;
        };
        project.aim(await proxyTo(project.db.url, kills));
        version(at + 1);
        const child = spawn(process.execPath, [path.resolve('dist/cli.js'), 'run', 't.load'], { cwd: project.folder });
        await once(child, 'close');
        expect(seen, step).toBeGreaterThan(0);
        await catchUp(at + 1);
      }
    });
  });
});

describe("Redshift's statements, on PostgreSQL behind a stand-in for its COPY", () => {
  const connection = "connection dw redshift env 'DW' stage 's3://staging/in'";
  const COPY =
    /^copy (.+) from 's3:\/\/staging\/(in\/.+\/)' iam_role (default|'arn:[^']+') format as csv gzip null as ('[\w-]+') timeformat 'auto' compupdate off$/;
  const NOT_IN_REDSHIFT =
    /truncate|alter column|create (unique )?index|on conflict|distinct from|advisory|stdin|regclass|array|savepoint|::text|secret/i;
  let s3: S3Server;
  let copies: string[] = [];
  let isRefusing = false;
  const staged = async (Prefix = '') =>
    (await s3.client.send(new ListObjectsV2Command({ Bucket: 'staging', Prefix }))).Contents ?? [];

  beforeAll(async () => {
    s3 = await startS3();
    await s3.makeBucket('staging');
    for (const [name, value] of Object.entries(s3.env)) vi.stubEnv(name, value);
    const { result } = PostgresClient.prototype;
    vi.spyOn(PostgresClient.prototype, 'result').mockImplementation(async function (
      this: PostgresClient,
      text,
      values,
    ) {
      expect(text).not.toMatch(NOT_IN_REDSHIFT);
      const [, into, prefix, role, nothing] = COPY.exec(text) ?? [];
      if (!into) return result.call(this, text, values);
      copies.push(`${role} ${prefix}`);
      if (isRefusing) throw new Error('Load into table failed');
      for (const { Key } of await staged(prefix)) {
        const { Body } = await s3.client.send(new GetObjectCommand({ Bucket: 'staging', Key }));
        const copy = copyFrom(`copy ${into} from stdin (format csv, null ${nothing})`);
        await pipeline(Readable.from([gunzipSync(await Body!.transformToByteArray())]), this.driver.query(copy));
      }
      return result.call(this, 'select');
    });
  });
  afterAll(async () => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    await s3?.stop();
  });

  testChanges(() => ({ connection }));

  test('the stage is cleared after a failure and a kill, and values keep to its limits', async () => {
    const role = "'arn:aws:iam::123456789012:role/copy'";
    const query = `select * from (values ('a', '', 1.5::decimal(19, 1)), ('a ', null, null), ('\\N', ' ', 2)) as v(id, v, n)`;
    const clauses = [fromQuery(query), 'strategy mirror', 'key id'];
    const project = await Publishing.start(clauses, { connection: `${connection} role ${role}` });
    [copies, isRefusing] = [[], true];
    expect(await project.failure()).toMatch('Load into table failed');
    expect(await staged()).toEqual([]);
    isRefusing = false;
    const [used, prefix] = copies[0].split(' ');
    await s3.put('staging', `${prefix}left-by-a-kill`, 'x');
    await project.publish();
    expect([used, await staged()]).toEqual([role, []]);
    expect(await project.db.sql('select pg_typeof(v)::text from mart.t limit 1')).toEqual([['character varying']]);
    expect(await project.edit("'' ''", "repeat(''é'', 32768)").failure()).toMatch(
      /`v` has a value of over 65,535 bytes/,
    );
  });
});
