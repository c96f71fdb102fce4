import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../server/src/sources/databases/connect';
import { parseServerUrl } from '../../server/src/sources/databases/server-url';
import { Scratch } from '../../server/src/warehouse/scratch';
import { Session } from '../../server/src/warehouse/session';
import { projectOn } from '../engine/source-values';
import { startMariadb } from './mariadb-server';
import { startPostgres } from './postgres-server';
import {
  findProgram,
  freePort,
  PASSWORD,
  runProgram,
  serverFolder,
  type TestDatabase,
  type TestServer,
} from './programs';

const connectionOf = (kind) => ({ name: 'src', kind, address: { variable: 'SOURCE' } });

test('TLS is verified unless the URL says otherwise, or the server is on this machine', () => {
  const tlsOf = (rest) => parseServerUrl(connectionOf('postgres'), `postgres://ann@${rest}`).tls;
  const plain = ['localhost/a', '127.0.0.2/a', '[::1]/a', '/a?host=/run/pg', 'db.invalid/a?sslmode=disable'];
  const verified = [
    'db.invalid',
    '127.0.0.1.invalid',
    'db.invalid?sslmode=prefer',
    'localhost?sslmode=require',
    'localhost?host=db.invalid',
  ];
  for (const rest of plain) expect(tlsOf(rest), rest).toBeUndefined();
  for (const rest of verified) expect(tlsOf(rest), rest).toEqual({ rejectUnauthorized: true, verifyIdentity: true });
  expect(() => tlsOf('db.invalid?sslmode=requre')).toThrow('unknown `sslmode`');
  expect(() => tlsOf('db.invalid?sslmode=verify-ca')).toThrow('sslrootcert');
});

test('no piece of a password passes for a host', () => {
  const parse = (password) => parseServerUrl(connectionOf('mysql'), `mysql://ann:${password}@db.invalid/a`);
  for (const password of ['p@ss', 'p%40ss'])
    expect(parse(password)).toMatchObject({ password: 'p@ss', place: 'db.invalid:3306' });
  for (const password of ['12#secret', 'p@secret/x', '12/secret', '12?secret', 'secret%'])
    expect(() => parse(password)).toThrow(/^The URL of the connection `src` is malformed(?!.*secret)/);
});

/** A listener on loopback that ends with the test. */
async function listen(serve: (socket: net.Socket) => void) {
  const listener = net.createServer((socket) => serve(socket.on('error', () => undefined))).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => void listener.close());
  return (listener.address() as net.AddressInfo).port;
}

const SERVERS = [
  {
    kind: 'postgres',
    start: startPostgres,
    options: { mode: 'sslmode', ca: 'sslrootcert', required: 'require' },
    numbers: 'generate_series(1, 200000) as numbers(seq)',
    guest: `create user guest password '${PASSWORD}'`,
    writing: 'create function bump() returns int language sql as $$ insert into people values (9) returning 1 $$',
    encrypted: 'select ssl::int as n from pg_stat_ssl where pid = pg_backend_pid()',
  },
  {
    kind: 'mysql',
    start: startMariadb,
    options: { mode: 'ssl-mode', ca: 'ssl-ca', required: 'REQUIRED' },
    numbers: 'seq_1_to_200000',
    guest: `create user guest identified by '${PASSWORD}'; grant insert on people to guest`,
    writing: 'create function bump() returns int begin insert into people values (9); return 1; end',
    encrypted: `select variable_value > '''' as n from information_schema.session_status where variable_name = ''SSL_CIPHER''`,
  },
];

describe.each(SERVERS)('$kind', ({ kind, start, options, numbers, guest, writing, encrypted }) => {
  const folder = serverFolder();
  const certificate = { cert: path.join(folder, 'cert.pem'), key: path.join(folder, 'key.pem') };
  let server: TestServer;
  let database: TestDatabase;
  beforeAll(async () => {
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
    runProgram(findProgram('openssl'), [...request, '-keyout', certificate.key, '-out', certificate.cert]);
    server = await start(certificate);
    database = await server.newDatabase();
    await database.sql('create table people (id int primary key); insert into people values (1)');
  });
  afterAll(async () => {
    await server.stop();
    fs.rmSync(folder, { recursive: true });
  });

  const on = (url, source = 'src.people') =>
    projectOn(`${kind} env 'SOURCE'`, `from ${source}`, 'strategy replace').write('.env', `SOURCE=${url}`);
  const atPort = (port) => database.url.replace(/:\d+\//, `:${port}/`);
  const failureOf = async (url, source?) => {
    const error = await on(url, source).failure();
    expect(error).toContain('`src`');
    expect(error).not.toContain('s3cret');
    return error;
  };

  test('a failure names the connection and the cause, and never the password', async () => {
    const { url, sql } = database;
    await sql(guest);
    expect(await failureOf(url.replace('hunter', 'wrong'))).toContain('Check the user and the password');
    expect(await failureOf(`${url}x`)).toContain("Check the database's name");
    expect(await failureOf(atPort(await freePort()))).toContain('Nothing listens there');
    expect(await failureOf(`${atPort(await listen((socket) => socket.resume()))}?connect_timeout=1`)).toContain(
      'did not answer',
    );
    expect(await failureOf(url, 'src.peple')).toMatch(/no table `peple`.*`people`/);
    expect(await failureOf(url.replace('loader', 'guest'))).toMatch(/denied.*granted/);
  });

  test('a query is one select, and cannot write', async () => {
    const { url, sql } = database;
    await sql(writing);
    const refusal = (query) => failureOf(url, `src query '${query}'`);
    expect(await refusal('select 1; commit; delete from people')).toContain('one `select`');
    expect(await refusal('delete from people returning id')).toContain('one `select`');
    expect(await refusal('select bump() as n')).toMatch(/read.only/i);
    expect(await refusal('select 1 as a, 2 as a')).toContain('a name of its own');
    expect(await sql('select id from people')).toEqual([['1']]);
    const project = on(url, `src query 'select id, ''; -- ?'' as v from people; /* all */ -- done'`);
    await project.run();
    expect(await project.rows('select id, v from t')).toEqual([['1', '; -- ?']]);
  });

  test('TLS checks the certificate and its name', async () => {
    const { mode, ca, required } = options;
    const isEncrypted = async (url) => {
      const project = on(url, `src query '${encrypted}'`);
      await project.run();
      return (await project.rows('select n from t'))[0][0] === '1';
    };
    const trusting = `${database.url}?${ca}=${encodeURIComponent(certificate.cert)}`;
    const misnamed = trusting.replace('127.0.0.1', 'localhost');
    expect(await isEncrypted(database.url)).toBe(false);
    expect(await isEncrypted(trusting)).toBe(true);
    expect(await isEncrypted(`${database.url}?${mode}=no-verify`)).toBe(true);
    expect(await isEncrypted(`${misnamed}&${mode}=verify_ca`)).toBe(true);
    expect(await failureOf(`${database.url}?${mode}=${required}`)).toMatch(/self.signed.*sslrootcert/);
    expect(await failureOf(misnamed)).toMatch(/does not match.*sslrootcert/);

    const plain = await start();
    onTestFinished(plain.stop);
    expect(await failureOf(`${(await plain.newDatabase()).url}?${mode}=${required}`)).toContain('`sslmode=disable`');
  });

  test.each(['end', 'resetAndDestroy'])('a connection that is cut by %s fails the load', async (cut) => {
    const port = await listen((client) => {
      const upstream = net.connect(Number(new URL(database.url).port), '127.0.0.1').on('error', () => undefined);
      client.pipe(upstream);
      upstream.on('data', (data) => {
        if (upstream.bytesRead < 500_000) return client.write(data);
        upstream.destroy();
        client[cut]();
      });
    });
    expect(await failureOf(atPort(port), `src query 'select seq from ${numbers}'`)).toContain(
      'The connection was lost',
    );
  });

  test('all reads see one snapshot, and names and values stay text', async () => {
    const { url, sql } = await server.newDatabase();
    const [name, odd] = ['a"`\'b', `x\\' or ''='`];
    const quoted = kind === 'mysql' ? '`a"``\'b`' : '"a""`\'b"';
    const value = kind === 'mysql' ? `x'${Buffer.from(odd).toString('hex')}'` : `$$${odd}$$`;
    await sql(`create table ${quoted} (${quoted} varchar(20), n bigint, at date, primary key (n, ${quoted}));
      create index by_date on ${quoted} (at); create view everything as select n from ${quoted};
      insert into ${quoted} values (${value}, 9007199254740993, '2024-01-01'), ('y', 9007199254740992, '2024-01-01')`);
    const scratch = new Scratch();
    const session = await Session.open(scratch.folder);
    const source = await connect({ connection: connectionOf(kind), address: url, session, scratch });
    onTestFinished(() =>
      source
        .close()
        .then(() => session.close())
        .then(() => scratch.remove()),
    );
    await sql(`delete from ${quoted}`);

    const rows = await source.open({ table: [name] });
    const [text, number, date] = rows.columns;
    const count = async (column, value) =>
      (await rows.fetch({ columns: rows.columns, where: { kind: 'among', columns: [column], rows: [[value]] } })).rows;
    expect([await count(text, odd), await count(number, '9007199254740993')]).toEqual([1, 1]);
    expect([await rows.repeats([date!]), await rows.repeats([text!])]).toEqual([true, false]);
    expect(await rows.extreme('highest', number!)).toBe('9007199254740993');
    expect(await source.tables()).toMatchObject([
      {
        name: [expect.any(String), name],
        isView: false,
        primaryKey: ['n', name],
        columns: [
          { name, type: 'VARCHAR', isRequired: true, isIndexed: false },
          { name: 'n', type: 'BIGINT', isRequired: true, isIndexed: true },
          { name: 'at', type: 'DATE', isRequired: false, isIndexed: true },
        ],
      },
      { isView: true, primaryKey: [] },
    ]);
  });
});
