import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeProject } from './project';
import { eventually, startSession } from './session';

const specOf = (connection, table) => `${connection}\nload t {\n  from shop.${table}\n  strategy replace\n}\n`;

test('Test Connection fetches the tables, which a later session still knows', async () => {
  const project = makeProject({ 't.load': specOf("connection shop duckdb 'shop.duckdb'", 'order') });
  onTestFinished(project.remove);
  const storage = join(project.folder, 'storage');
  const spec = '../../' + join(project.folder, 't.load').split(/[/\\]/).slice(-3).join('/');
  const start = async (trusted = true) => {
    const session = await startSession({}, { trusted, lenses: true, storage });
    const document = await session.open(spec);
    const target = { uri: document.uri, connection: 'shop' };
    return { ...document, target, test: () => session.connection.sendRequest('loadspec/testConnection', target) };
  };

  const first = await start();
  expect((await first.lenses())[0].command).toMatchObject({ title: 'Test Connection', arguments: [first.target] });
  await expect(first.test()).rejects.toThrow('shop.duckdb');
  await project.tamper('shop.duckdb', 'create table orders (id int primary key)');
  expect(await first.complete(2, 12)).toEqual([]);
  expect((await first.test()).summary).toMatch(/^DuckDB.*, with 1 table$/);
  await eventually(() => first.diagnostics()?.[0]?.message).toContain('Did you mean `orders`?');
  expect(readdirSync(storage)).toHaveLength(1);

  const second = await start();
  await eventually(async () => (await second.complete(2, 12))[0]?.label).toBe('orders');
  await expect((await start(false)).test()).rejects.toThrow('Trust this workspace');
});

test('only Test Connection contacts a server, and its failure holds no password', async () => {
  let contacts = 0;
  const server = createServer((socket) => void (contacts++, socket.destroy())).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${server.address().port}`;
  const others = [
    "from 's3://bucket/*.csv'",
    "from 'absent.csv'",
    "from 'a.csv'\nkeys from 's3://bucket/a.csv'\npublish to shop.a",
  ].map((from, index) => `load l${index} {\n  ${from}\n  strategy upsert\n  key a\n  trap x when a > 1\n}\n`);
  const { open, connection, project } = await startSession({
    '.env': `URL=postgres://ann:hunter2@${host}/a\nAWS_ENDPOINT_URL=http://${host}\nAWS_ACCESS_KEY_ID=a\nAWS_SECRET_ACCESS_KEY=b\nAWS_EC2_METADATA_DISABLED=true\n`,
    'a.csv': 'a\n1\n2\n',
    't.load': specOf("connection shop postgres env 'URL'", 'orders') + others.join(''),
  });
  const { uri, diagnostics, complete } = await open('t.load');
  await eventually(() => diagnostics()?.map(({ message }) => message)).toEqual([expect.stringContaining('absent.csv')]);
  const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
  await eventually(() =>
    connection.sendRequest('textDocument/inlayHint', { textDocument: { uri }, range }),
  ).toHaveLength(1);
  await complete(2, 12);
  await complete(6, 20);
  expect(project.loadspec('check', 't.load').stdout).toContain('0 errors, 1 warning');
  const failure = await connection.sendRequest('loadspec/testConnection', { uri, connection: 'shop' }).catch(String);
  expect(failure).toContain('`shop`');
  expect(failure).not.toContain('hunter2');
  expect(contacts).toBe(1);
});
