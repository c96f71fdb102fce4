import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { strFromU8, unzipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCommandLine } from '../../server/src/cli/program';
import { identifier, literal } from '../../server/src/sql/quote';
import { Project } from '../engine/project';
import { eventually, startSession } from '../lsp/session';
import { AWKWARD, OBEYED } from './awkward';

/** As awkward as this system lets a file's name be. */
const NAME = `it's [a] $(b) \u202e${process.platform === 'win32' ? '' : '"\x1b[2J'}`;
const csv = (...rows: string[][]) => rows.map((row) => `${row.map(identifier).join(',')}\n`).join('');
const DATA = csv(['id', 'n', `note ${AWKWARD}`], ['1', '1', AWKWARD], ['2', AWKWARD, 'x'], [AWKWARD, '9', AWKWARD]);
const SPEC = `warehouse ${literal(`${NAME}/w.duckdb`)}
load t {
  from ${literal(`${NAME}/${NAME}.csv`)}
  strategy upsert
  key id
  column n integer
  column note text from ${identifier(`note ${AWKWARD}`)}
  column copy = note || ${literal(AWKWARD)}
  trap big when n > 5 and note <> '' message ${literal(AWKWARD)}
  warn odd when note = ${literal(AWKWARD)}
  reconcile by note
  publish to ${literal(`${NAME}.xlsx`)}
}
`;

/** Runs a command as in a terminal, and gives what it printed apart from the progress bar's own movements. */
async function inTerminal({ folder }: Project, args: string[]) {
  let output = '';
  const write = (text) => Boolean((output += text));
  const stream = Object.assign(new PassThrough(), { isTTY: true, columns: 200, write });
  const status = await runCommandLine(args, { cwd: folder, stdout: stream, stderr: stream });
  // eslint-disable-next-line no-control-regex
  return { status, output: output.replace(/\x1b(\[(\d+[GK]|\?7[hl])|[78])/g, '') };
}

test('awkward text stays text through every command', async () => {
  vi.stubEnv('NO_COLOR', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  const [spec, source, book] = [`${NAME}.load`, `${NAME}/${NAME}.csv`, `${NAME} review.xlsx`];
  const project = new Project(SPEC)
    .write(spec, SPEC)
    .write(source, DATA)
    .write('bad.load', `${AWKWARD}\nload ${identifier(AWKWARD)} {`);
  const steps: [number, ...string[]][] = [
    [0, 'init', source],
    [0, 'init', source, '--out', `${NAME} draft.load`],
    [0, 'run', `${NAME} draft.load`],
    [0, 'fmt', spec],
    [0, 'check', spec],
    [0, 'explain', spec],
    [0, 'profile', spec, 't', '--by', 'note'],
    [0, 'run', spec, '--dry-run'],
    [0, 'run', spec],
    [0, 'review', 'list', spec],
    [0, 'review', 'list', spec, '--json'],
    [0, 'review', 'export', spec, 't', '--out', book],
    [0, 'review', 'import', spec, book],
    [0, 'review', 'approve', spec, '--rule', 'big', '--note', AWKWARD, '--by', AWKWARD],
    [0, 'reconcile', spec],
    [0, 'query', spec, 'from t, t_trapped'],
    [1, 'query', spec, `from ${identifier(AWKWARD)}`],
    [1, 'review', 'reject', spec, AWKWARD],
    [2, 'run', spec, AWKWARD],
    [2, 'run', spec, `--${AWKWARD}`],
    [2, 'run', spec, '--wait', AWKWARD],
    [2, 'check', 'bad.load'],
    [2, 'fmt', 'bad.load'],
    [0, 'undo', spec, '--dry-run'],
    [0, 'runs', spec],
  ];
  for (const [status, ...args] of steps)
    expect(await inTerminal(project, args), args.join(' ')).toEqual({
      status,
      output: expect.not.stringMatching(OBEYED),
    });

  expect(await project.rows('select id, note, copy from t order by n')).toEqual([
    ['1', AWKWARD, AWKWARD + AWKWARD],
    [AWKWARD, AWKWARD, AWKWARD + AWKWARD],
  ]);
  expect((await project.cli('init', source)).stdout, 'a draft that goes to a pipe').toBe(
    project.read(`${NAME} draft.load`),
  );
  for (const name of [book, `${NAME}.xlsx`]) {
    const xml = Object.values(unzipSync(fs.readFileSync(project.path(name))))
      .map((part) => strFromU8(part))
      .join('');
    expect(xml).toContain('&lt;img');
    // eslint-disable-next-line no-control-regex
    expect(xml).not.toMatch(/<f[ >]|<img|[\0-\b\x0e-\x1f]/);
  }
  project.write('back.load', `load back {\nfrom ${literal(`${NAME}.xlsx`)}\nstrategy replace\n}`);
  await project.cli('run', 'back.load');
  const back = await project.cli('query', 'back.load', 'select distinct note from back', '--json');
  expect(JSON.parse(back.stdout).rows).toEqual([[AWKWARD]]);
});

test('opening and editing a spec writes no file and contacts no server, and its hovers show text as text', async () => {
  const contacted = vi.fn((socket: net.Socket) => socket.destroy());
  const listener = net.createServer(contacted).listen(0, '127.0.0.1');
  onTestFinished(() => void listener.close());
  await once(listener, 'listening');
  const host = `127.0.0.1:${(listener.address() as net.AddressInfo).port}`;
  const sources = [
    'pg.a',
    "my query 'select 1'",
    'lite.a',
    'duck.a',
    "'s3://b/a.csv'",
    "'$BUCKET/a.csv'",
    "query 'from enable_logging()'",
  ];
  const loads = sources.map(
    (from, index) => `load l${index} {\nfrom ${from}\nstrategy replace\npublish to pg.p${index}\n}\n`,
  );
  const text = `review in 'review'
connection pg postgres 'postgres://u@${host}/d'
connection my mysql 'mysql://u@${host}/d'
connection lite sqlite 'lite.db'
connection duck duckdb 'duck.db'
${loads.join('')}${SPEC}`;
  const session = await startSession({
    't.load': text,
    [`${NAME}/${NAME}.csv`]: DATA,
    '.env': `BUCKET=s3://b\nAWS_ENDPOINT_URL=http://${host}\nAWS_REGION=us-east-1\nAWS_ACCESS_KEY_ID=a\nAWS_SECRET_ACCESS_KEY=b\nAWS_EC2_METADATA_DISABLED=true\n`,
  });
  const files = () =>
    fs
      .readdirSync(session.project.folder, { recursive: true })
      .map((name) => [name, fs.statSync(path.join(session.project.folder, String(name))).mtimeMs]);
  const before = files();
  const document = await session.open('t.load');
  const lines = text.split('\n');
  const ask = (method: string, params: object): Promise<never> =>
    session.connection.sendRequest(`textDocument/${method}`, { textDocument: { uri: document.uri }, ...params });
  const hover = () =>
    ask('hover', { position: { line: lines.findIndex((line) => line.includes('column note')), character: 10 } });
  const range = { start: { line: 0, character: 0 }, end: { line: lines.length, character: 0 } };
  await eventually(async () => JSON.stringify(await hover())).toContain('sampled');
  for (const [line, { length }] of lines.entries()) {
    await document.complete(line, Math.max(0, length - 2));
    await ask('hover', { position: { line, character: 6 } });
  }
  await Promise.all([document.lenses(), ask('documentLink', {})]);
  const hints: { tooltip?: { value: string } }[] = await ask('inlayHint', { range });
  const markdown = [(await hover())['contents']['value'], ...hints.map(({ tooltip }) => tooltip?.value)];
  expect(markdown).toEqual(Array(3).fill(expect.stringContaining('\\<img')));
  expect(markdown.join('')).not.toMatch(/(?<!\\)(<img|\$\(|\[c\])/);
  await document.edit(`${text}load ${identifier(AWKWARD)} {\n}\nload ${identifier(AWKWARD)} {\n}`);
  const messages = () =>
    document
      .diagnostics()
      ?.map(({ message }) => message)
      .join('');
  await eventually(messages).toContain('<img');
  expect(markdown.join('') + messages()).not.toMatch(OBEYED);
  expect(contacted).not.toHaveBeenCalled();
  expect(files()).toEqual(before);
});
