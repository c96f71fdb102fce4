import { expect, test } from 'vitest';
import { compile } from '../../server/src/analysis/compile';
import { fixesFor } from '../../server/src/ide/fixes';
import { graphOf } from '../../server/src/ide/graph';
import { symbolsOf } from '../../server/src/ide/symbols';
import { loadWith, reportOf } from './snippets';

const CONNECTIONS = `connection oltp postgres env 'OLTP_URL'
connection app sqlite 'app.db'
connection dw redshift env 'DW_URL'
`;
const specOf = (lines) => (/^connection/.test(lines) ? `${lines}\n${loadWith('')}` : CONNECTIONS + loadWith(lines));
const FROM = 'from oltp.public.claims\nkey id';

/** Each with the codes that it must give, and what it is after the first quick fix. */
const CASES = [
  ["connection a mariadb 'mysql://ann@db:3306/shop?user=ann@corp'", ''],
  ["connection a postgresql 'postgres://[::1]:5432/a?passfile=b'", ''],
  ["connection a duckdb 'C:\\data\\a@b.duckdb'", ''],
  ["connection a postgres 'postgres://ann:x@db/a'", 'password-in-spec', "connection a postgres env 'A_URL'"],
  ["connection a postgres env 'postgres://db/a'", 'invalid-variable', "connection a postgres env 'A_URL'"],
  ["connection a postgres env '${URL}'", 'invalid-variable', "connection a postgres env 'URL'"],
  ["connection a postgres '$URL'", 'invalid-address', "connection a postgres env 'URL'"],
  ["connection a postgres 'mysql://db/a'", 'invalid-address'],
  ["connection a sqlite 'sqlite:///a.db'", 'invalid-address'],
  ["connection a postgress env 'A'", 'syntax', "connection a postgres env 'A'"],
  ["connection a mysql env 'A'\nconnection A sqlite ''", 'duplicate-connection empty-path'],
  ["connection a postgres env 'A' stage 's3://b'", 'invalid-option', "connection a postgres env 'A'"],
  ["connection a redshift env 'A' stage 'tmp' role 'copy'", 'invalid-option invalid-option'],
  ['from otlp.claims\nkey id', 'unknown-connection', 'from oltp.claims\nkey id'],
  ['from claims.csv\nkey id', 'unknown-connection', "from 'claims.csv'\nkey id"],
  ['from oltp.db.public.claims', 'syntax'],
  ["from oltp query ''\nkey id", 'empty-query'],
  ["from app.t timezone 'UTC' footer 1\nkey id", 'not-a-file', "from app.t timezone 'UTC'\nkey id"],
  ["from app.t timezone 'Berlin'\nkey id", 'invalid-option'],
  ['from each app.t\nkey id', 'misplaced-scope', 'from app.t\nkey id'],
  ['strategy upsert\nkey id\nkeys from t', 'reads-itself'],
  ['from app.t', 'date-needed'],
  [`${FROM}\ncolumn origin = file_name`, 'not-a-file'],
  ['date d lookback 1 day', 'no-effect', 'date d'],
  [`${FROM}\nstrategy replace\ndate d lookback 1 day`, 'no-effect'],
  [`${FROM}\ndate d lookback 3 dyas`, 'invalid-lookback', `${FROM}\ndate d lookback 3 days`],
  [`${FROM}\ndate d lookback 1.5`, 'invalid-lookback'],
  [`${FROM}\ndate d lookback 3\ncolumn d date`, 'invalid-lookback'],
  [`${FROM}\ndate d lookback 3 days\ncolumn d bigint`, 'invalid-lookback'],
  ["from 's3://bucket/in/{%Y}/*.csv'", ''],
  ["from 's3://bucket'", 'unsupported-path'],
  ["publish to 'out/a.json'", 'invalid-target'],
  ["publish to 'out/{%Y}.csv'", 'invalid-target'],
  ["publish to 's3://bucket/a.csv'", 'invalid-target'],
  ['publish to app.t', 'invalid-target'],
  ['publish to dw.a.t', 'invalid-target'],
  ["publish to 'out/T.csv'\npublish to './out/t.CSV'", 'duplicate-target'],
  ['publish to oltp.t\npublish to oltp.public.t', 'duplicate-target'],
  ["from 'in/*.csv'\npublish to 'out/../in/all.csv'", 'target-is-source'],
  ["from 'in/*.csv' except 'all*'\npublish to 'in/all.csv'", ''],
  ["from 'in/{%Y-%m}.csv'\npublish to 'in/all.csv'\npublish to 'in/2030-01.csv'", 'target-is-source'],
  [`${FROM}\npublish to oltp.claims`, 'target-is-source'],
];

test.each(CASES)('%j gives [%s]', (lines, codes, mended?) => {
  const spec = compile(specOf(lines));
  expect(spec.diagnostics.map(({ code }) => code).join(' ')).toBe(codes);
  if (mended === undefined) return;
  const [{ edit }] = fixesFor({ spec, schemas: new Map(), samples: new Map() }, spec.diagnostics[0]);
  expect(spec.text.slice(0, edit.start) + edit.text + spec.text.slice(edit.end)).toBe(specOf(mended));
});

test('each mistake is named, at its place, with the way past it', async () => {
  const reports = CASES.filter(([, codes]) => codes).map(([lines]) => [lines, ...reportOf(specOf(lines))].join('\n  '));
  await expect(`${reports.join('\n\n')}\n`).toMatchFileSnapshot('databases.snapshot.txt');
});

test.each([
  'postgres://ann:hunter2@db/a',
  'postgres://ann:12/hunter2@db/a',
  'postgres://ann@corp:a?b#hunter2@db/a',
  'mysql://db/a?ssl=true&Password=hunter2',
  'host=db password = hunter2',
  'Server=db;Pwd=hunter2',
])('%s is refused wherever it is written, and never repeated', (address) => {
  expect(compile(specOf(`connection a postgres '${address}'`)).diagnostics[0].code).toBe('password-in-spec');
  const misplaced = [
    "a postgres '§'",
    "a '§'",
    "a mysql env '§'",
    'a mysql "§"',
    "a mysql env 'A' '§'",
    "'§'",
    "a redshift env 'A' stage '§'",
  ];
  const sources = address.includes('://') ? [`from '${address}'`, `publish to '${address}'`] : [];
  for (const lines of [...misplaced.map((rest) => `connection ${rest.replace('§', address)}`), ...sources]) {
    const { text, tree, diagnostics } = compile(specOf(lines));
    const names = graphOf(tree).nodes.map(({ id, name }) => id + name);
    expect(diagnostics.map(({ severity }) => severity)).toContain('error');
    expect(JSON.stringify([diagnostics, names, symbolsOf(text, tree)])).not.toContain('hunter2');
  }
});

test('the plan keeps the spelling of tables, and a list of keys in the warehouse is loaded first', () => {
  const clauses = `from OLTP.Sales."Order Lines" timezone 'utc'\nstrategy upsert\nkey id\nkeys from live
    date d lookback 2 Hours\npublish to 'a.xlsx'\npublish to oltp.Copy`;
  const live = "\nload live {\nfrom app query 'select 1'\nstrategy append\ndate n lookback 100\n}";
  const { plan, diagnostics } = compile(specOf(clauses) + live);
  const [oltp, app] = plan.connections;
  expect(diagnostics).toEqual([]);
  expect(oltp).toEqual({ name: 'oltp', kind: 'postgres', address: { variable: 'OLTP_URL' } });
  expect(plan.loads).toMatchObject([
    { upstream: { connection: app, relation: { query: 'select 1' } }, lookback: { amount: 100, text: '100' } },
    {
      source: { path: '', timezone: 'UTC' },
      upstream: { kind: 'database', connection: oltp, relation: { table: ['Sales', 'Order Lines'] } },
      keysFrom: { path: '' },
      keysUpstream: { kind: 'table', table: 'live' },
      lookback: { amount: 2, seconds: 7200, text: '2 hours' },
      publish: [{ path: 'a.xlsx' }, { connection: oltp, table: ['Copy'] }],
    },
  ]);
});
