// Times what the review grid asks for over LSP, with 500,000 pending rows: `npm run bench:grid`.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '../scripts/project.mjs';
import { withServer } from './language-server.mjs';
import { median, secondsOf } from './timing.mjs';

const PENDING = 500_000;
const REPEATS = 7;
const SPEC = `load claims {
  from 'claims.csv'
  strategy upsert
  key claim_id
  column amount decimal(12, 2)
  trap bad_score when score not between 0 and 100 message 'A score runs from 0 to 100'
}
`;
const lineOf = (_, id) =>
  `${id},M${(id * 7919) % 99_991},open,${(id * 31) % 9973}.25,2025-03-0${1 + (id % 9)},${(id % 2) * 101 + (id % 97)},2025-03-10 08:00:00\n`;

await withServer(async (connection, folder) => {
  const header = 'claim_id,member_id,status,amount,service_date,score,updated_at\n';
  writeFileSync(join(folder, 'claims.csv'), header + Array.from({ length: 2 * PENDING }, lineOf).join(''));
  writeFileSync(join(folder, 'claims.load'), SPEC);
  execFileSync(process.execPath, [join(root, 'dist/cli.js'), 'run', 'claims.load'], { cwd: folder });

  const [uri, load] = [pathToFileURL(join(folder, 'claims.load')).href, 'claims'];
  const ask = (method, params) => connection.sendRequest(`loadspec/${method}`, { uri, ...params });
  const page = (query) => ask('items', { query: { load, offset: 0, limit: 100, ...query } });
  const open = () => ask('outline', { query: { load } }).then(() => page({}));
  const print = (what, seconds) => console.log(`${what.padEnd(44)}${(seconds * 1000).toFixed(0).padStart(6)} ms`);

  print('Opening, with the worker still to start', await secondsOf(open));
  const { total, rows } = await page({});
  if (total !== PENDING) throw new Error(`${total} rows are pending.`);
  const [last, sort] = [PENDING - 100, { column: 'amount', descending: true }];
  const changes = (query) => ask('changes', { query: { load, run: 1, offset: 0, limit: 100, ...query } });
  const steps = {
    "Opening a run's changes": () => ask('changesOutline', { query: { load, run: 1 } }).then(() => changes({})),
    'The last page of those': () => changes({ offset: last }),
    Opening: open,
    'The last page': () => page({ offset: last }),
    'A page of one rule': () => page({ rule: 'bad_score', offset: last / 2 }),
    'Sorting by a value': () => page({ sort }),
    'The last page of that': () => page({ sort, offset: last }),
    'Searching for text': () => page({ text: 'm4242' }),
    'The stored version of a key': () => ask('storedRow', { query: { load, key: ['777776'] } }),
    'Checking an edit': () => ask('try', { request: { load, id: rows[0].id, corrections: { score: '5' } } }),
    'Approving a row': () => ask('decide', { request: { decisions: [{ id: rows.pop().id, verdict: 'approve' }] } }),
  };
  for (const [what, step] of Object.entries(steps)) {
    const times = [];
    while (times.length < REPEATS) times.push(await secondsOf(step));
    print(what, median(times));
  }
});
