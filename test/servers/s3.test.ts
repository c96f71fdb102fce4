import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import writeXlsx from 'write-excel-file/node';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { Project } from '../engine/project';
import { withRoom } from '../faults/process';
import { freePorts, type S3Server, startS3 } from './s3-server';

let s3: S3Server;
/** What reached the store through the proxy: the prefixes listed, and the keys fetched. */
let listed: string[], fetched: string[];
/** Gives true where it has answered in the store's place. */
let intercept: (key: string, response: http.ServerResponse, request: http.IncomingMessage) => unknown;

const proxy = http.createServer(async (request, response) => {
  const { method, headers, url: path = '' } = request;
  const [address, query] = path.split('?');
  const key = decodeURIComponent(address.split('/').slice(2).join('/'));
  if (key) fetched.push(key);
  else listed.push(new URLSearchParams(query).get('prefix') ?? '');
  if ((await intercept(key, response, request)) === true) return;
  const onward = http.request(s3.endpoint, { method, headers, path }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
  );
  request.pipe(onward);
});
const proxyUrl = () => `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;

const setEnv = (variables) => Object.entries<string>(variables).forEach(([name, value]) => vi.stubEnv(name, value));

/** Under the bucket `bkt`. */
async function put(objects: Record<string, string | Uint8Array>) {
  const waiting = Object.entries(objects);
  while (waiting.length > 0) await Promise.all(waiting.splice(0, 20).map(([key, body]) => s3.put('bkt', key, body)));
}

const column = async (project: Project, sql: string) => (await project.rows(sql)).flat();

beforeAll(async () => {
  s3 = await startS3();
  await s3.makeBucket('bkt');
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
});
afterAll(async () => {
  proxy.close().closeAllConnections();
  await s3?.stop();
});
beforeEach(() => {
  [listed, fetched, intercept] = [[], [], () => false];
  setEnv({ ...s3.env, AWS_ENDPOINT_URL: proxyUrl() });
});
afterEach(() => vi.unstubAllEnvs());

test('pages through a listing, and fetches only what is new or changed', async () => {
  await put(Object.fromEntries(Array.from({ length: 1005 }, (_, n) => [`many/${n}.csv`, `id,v\n${n},a\n`])));
  const project = Project.of("from 's3://bkt/many/*.csv'", 'strategy upsert', 'key id');
  expect((await project.run()).counts.inserted).toBe(1005);
  expect([listed, fetched.length]).toEqual([['many/', 'many/'], 1005]);

  fetched = [];
  expect((await project.run()).counts.read).toBe(0);
  expect(fetched).toEqual([]);

  await put({ 'many/1.csv': 'id,v\n1,a\n', 'many/2.csv': 'id,v\n2,b\n' });
  expect((await project.run()).counts).toMatchObject({ read: 1, updated: 1 });
  expect(fetched.filter((key) => key !== 'many/1.csv')).toEqual(['many/2.csv']);
  fetched = [];
  await project.run();
  expect(fetched).toEqual([]);
});

test('matches objects just as it matches files', async () => {
  const names = ['2.csv', '10.CSV', 'a b+c%20#é?.csv', '.hidden.csv', '~$lock.csv', 'draft_1.csv', 'x.txt'];
  names.push('2024/01/d.csv', '2023/12/d.csv', '.tmp/01/d.csv');
  const objects = Object.fromEntries(names.map((name, n) => [`Same/in/${name}`, `n\n${n}\n`]));
  await put({ ...objects, 'Same/in/folder.csv/': '' });
  const sources = {
    "in/*.csv' except 'draft*": ['2.csv', '10.CSV', 'a b+c%20#é?.csv'],
    'IN/?.csv': ['2.csv'],
    'in/**/d.csv': ['2023/12/d.csv', '2024/01/d.csv'],
    'in/{%Y/%m}/D.csv': ['2023/12/d.csv', '2024/01/d.csv'],
    'in/10.csv': ['10.CSV'],
    'in/.hidden.csv': ['.hidden.csv'],
  };
  vi.stubEnv('INBOX', 's3://bkt/Same/');
  for (const [pattern, expected] of Object.entries(sources)) {
    for (const start of ['s3://bkt/same', '$INBOX']) {
      const project = Project.of(`from '${start}/${pattern}'`, 'strategy append');
      await project.run();
      expect(await column(project, 'select name from _loadspec.deliveries order by id'), `${start}/${pattern}`).toEqual(
        expected,
      );
    }
  }
});

test('reads every format, and names the object where one is broken', async () => {
  const project = Project.of("from 's3://bkt/formats/*'", 'strategy upsert', 'key id', 'column f = file_name');
  await project.sql(
    "copy (select 5::bigint as id) to 'a.parquet'; copy (select range as id from range(9999)) to 'b.parquet'",
  );
  await put({
    'formats/1.csv': 'id\n1\n',
    'formats/2.csv.gz': gzipSync('id\n2\n'),
    'formats/3.json': '[{"id": 3}]',
    'formats/4.jsonl.gz': gzipSync('{"id": 4}\n'),
    'formats/5.parquet': fs.readFileSync(project.path('a.parquet')),
    'formats/6.xlsx': await writeXlsx([['id'], [6]]).toBuffer(),
    'formats/7.csv': '',
  });
  expect((await project.run()).notices).toEqual(['s3://bkt/formats/7.csv is empty, so it has no rows.']);
  expect(await column(project, 'select id from t order by id')).toEqual(['1', '2', '3', '4', '5', '6']);
  expect(await column(project, 'select f from t where id = 2')).toEqual(['2.csv.gz']);

  const damaged = fs.readFileSync(project.path('b.parquet')).fill(255, 4, 200);
  for (const body of ['no Parquet at all', damaged]) {
    await put({ 'formats/8.parquet': body });
    expect(await project.failure()).not.toContain('loadspec-scratch');
  }
});

test('a download with no room blames the folder for temporary files, and not the store', async () => {
  await put({ 'large.csv': `id\n${'1\n'.repeat(100_000)}` });
  const project = Project.of("from 's3://bkt/large.csv'", 'strategy append');
  expect((await withRoom(100, project, ['run', 't.load'])).output).toContain('folder for temporary files');
});

test('serves the other commands, but is never contacted by a check', async () => {
  await put({ 'life/1.csv': 'id,n\n1,1\n2,x\n3,3\n', 'live.csv': 'id\n1\n2\n' });
  const clauses = ['strategy upsert', 'key id', 'column n integer', "keys from 's3://bkt/live.csv'"];
  const project = Project.of("from 's3://bkt/life/*.csv'", ...clauses);
  expect(await project.cli('check', 't.load')).toMatchObject({ status: 0, output: expect.not.stringMatching(/match/) });
  expect(listed).toEqual([]);

  expect((await project.cli('explain', 't.load')).stdout).toContain('Reads s3://bkt/life/1.csv.');
  expect(await project.cli('profile', 't.load', 't')).toMatchObject({ status: 0, stderr: '' });
  expect((await project.run('--dry-run')).counts).toMatchObject({ read: 3, trapped: 1 });
  expect((await project.run()).counts).toMatchObject({ read: 3, trapped: 1, rows: 1 });
  expect(await project.rows('select _file, _line from t_trapped')).toEqual([['s3://bkt/life/1.csv', '3']]);
  expect((await project.cli('review', 'list', 't.load', '--json')).stdout).toContain('"s3://bkt/life/1.csv"');

  await put({ 'life/2.csv': 'id,n\n1,5\n' });
  expect((await project.cli('reconcile', 't.load')).status).toBe(1);
  await project.run();
  expect((await project.cli('undo', 't.load')).status).toBe(0);
  expect((await project.run()).counts.updated).toBe(1);
  expect((await project.run('--full')).counts.read).toBe(4);
  await s3.remove('bkt', 'life/2.csv');
  expect(await project.failure('--full')).toContain('rows from s3://bkt/life/2.csv, which has since gone');
});

test('downloads once for a load that starts again, and passes over no snapshot for a fault of the store', async () => {
  await put({ 'each/1.csv': '', 'each/2.csv': 'id\n1\n', 'each/3.csv': 'id\n1\n2\n' });
  const project = Project.of("from each 's3://bkt/each/*.csv'", 'strategy mirror', 'key id');
  intercept = (key, response) => key === 'each/2.csv' && !!response.destroy();
  expect(await project.failure()).toBe('Cannot read s3://bkt/each/2.csv: the connection dropped. Try again.');

  [fetched, intercept] = [[], () => false];
  expect((await project.run()).notices).toEqual([expect.stringContaining('Passed over s3://bkt/each/1.csv')]);
  expect(fetched.sort()).toEqual(['each/1.csv', 'each/2.csv', 'each/3.csv']);
});

test('takes no cut download or listing for complete, and no replaced object for the listed one', async () => {
  await put({ 'cut/1.csv': 'id\n1\n2\n' });
  const project = Project.of("from all 's3://bkt/cut/*.csv'", 'strategy replace');
  const breakOff = (response) =>
    !!response.writeHead(200, { 'content-length': 7 }).write('id\n1\n', () => response.destroy()) || true;
  const faults: [typeof intercept, string][] = [
    [(key, response) => key && breakOff(response), 'the connection dropped'],
    [(key, response) => key && !!response.end('id\n1\n'), '5 of its 7 bytes came'],
    [(key, response) => key && !!response.setHeader('etag', '"other"').end('id\n8\n9\n'), 'changed while'],
    [(key) => key && put({ [key]: 'id\n3\n4\n' }), 's3://bkt/cut/1.csv changed while it was being read'],
    [(_, response) => !!response.end(listing([], true)), 'no complete listing'],
  ];
  for (const [fault, message] of faults) {
    intercept = fault;
    expect(await project.failure()).toContain(message);
  }
  fetched = [];
  intercept = (key, response) => key && fetched.length === 1 && breakOff(response);
  await project.run();
  expect(await column(project, 'select id from t order by id')).toEqual(['3', '4']);
});

function listing(keys: string[], isTruncated = false) {
  const contents = keys.map((key) => `<Contents><Key>${key}</Key><Size>5</Size></Contents>`);
  return `<ListBucketResult><IsTruncated>${isTruncated}</IsTruncated>${contents.join('')}</ListBucketResult>`;
}

test('reads keys that no file system could hold', async () => {
  // AWS takes such keys, and SeaweedFS does not.
  const keys = ['../../up/a', '../../up/a//b', '../../up/a/b', '../../up/c\\..\\d'];
  intercept = (key, response) => !!response.end(key ? `id\n${keys.indexOf(key)}\n` : listing(keys));
  const project = Project.of("from 's3://bkt/../../up/**/*'", 'strategy append');
  await project.run();
  const origins = 'select t.id, d.path, d.name from t join _loadspec.deliveries as d on d.id = t._delivery order by 1';
  expect(await project.rows(origins)).toEqual(keys.map((key, n) => [`${n}`, `s3://bkt/${key}`, key.slice(9)]));
});

test('lets an inbox be empty under keys that may list nothing else', async () => {
  await put({ 'inbox/1.csv': 'id\n1\n' });
  const project = Project.of("from 's3://bkt/inbox/*.csv'", 'strategy append');
  intercept = (key, response) => !key && listed.at(-1) !== 'inbox/' && !!response.writeHead(403).end();
  await project.run();
  await s3.remove('bkt', 'inbox/1.csv');
  expect((await project.run()).counts.rows).toBe(1);
});

test('takes its settings from a .env file or a profile', async () => {
  await put({ 'settings.csv': 'id\n1\n' });
  const { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret } = s3.env;
  setEnv({ AWS_ENDPOINT_URL: '', AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' });
  setEnv({ AWS_REGION: undefined, AWS_DEFAULT_REGION: undefined });
  // The SDK reads each file once.
  const config = `${s3.env.AWS_CONFIG_FILE}-of-p`;
  vi.stubEnv('AWS_CONFIG_FILE', config);
  fs.writeFileSync(config, `[profile p]\nregion=eu-west-2\naws_access_key_id=${id}\naws_secret_access_key=${secret}\n`);
  const settings = {
    'us-east-1': `AWS_ACCESS_KEY_ID=${id}\nAWS_SECRET_ACCESS_KEY=${secret}`,
    'eu-west-2': 'AWS_PROFILE=p',
  };
  for (const [region, lines] of Object.entries(settings)) {
    let signature;
    intercept = (_, __, { headers }) => void (signature = headers.authorization);
    const project = Project.of("from 's3://bkt/settings.csv'", 'strategy replace');
    await project.write('.env', `AWS_ENDPOINT_URL_S3=${proxyUrl()}\n${lines}`).run();
    expect(signature).toContain(`/${region}/s3/`);
  }
});

test('names the cause of a failure, and no secret', async () => {
  await put({ 'fail.csv': 'id\n1\n' });
  const [closed] = await freePorts(1);
  const cases: [string, object, string][] = [
    ['bkt/fail.csv', { AWS_SECRET_ACCESS_KEY: 'wrong-secret-77' }, 'the secret key is wrong'],
    ['bkt/fail.csv', { AWS_ACCESS_KEY_ID: 'unknown' }, 'does not know the access key'],
    ['bkt/fail.csv', { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' }, 'there are no AWS keys'],
    [
      'bkt/fail.csv',
      s3.listerEnv,
      'Cannot read s3://bkt/fail.csv: access is denied. The keys need the permission s3:GetObject',
    ],
    ['bkt/fail.csv', { AWS_ENDPOINT_URL: `http://127.0.0.1:${closed}` }, 'the endpoint cannot be reached'],
    ['bkt/fail.csv', { AWS_ENDPOINT_URL: `http://me:my-secret-1@127.0.0.1:${closed}` }, 'AWS_ENDPOINT_URL must be'],
    ['absent/fail.csv', {}, 'there is no bucket `absent`'],
    ['bkt/none/*.csv', {}, "No object matches 's3://bkt/none/*.csv'"],
  ];
  for (const [path, variables, message] of cases) {
    setEnv({ ...s3.env, ...variables });
    const error = await Project.of(`from 's3://${path}'`, 'strategy append').failure();
    expect(error).toContain(message);
    expect(error).not.toMatch(/-secret-/);
  }
});
