import { expect, test } from 'vitest';
import { lineAndColumn } from '../../server/src/analysis/position';
import { CLAIMS, loadWith, reportOf, schemasWith } from './snippets';

const WRONG_SPECS = [
  '',
  'lod t {',
  'load {\n}',
  "load t {\nfrom 'a'\nstrategy once",
  "load t { from 'a' strategy once }",
  'key id',
  '}',
  'load t {\n}',
  `warehouse 'a'\nwarehouse 's3://b'\n${loadWith('')}`,
  `${loadWith('')}\n${loadWith('').replace('load t', 'load T')}`,
  `${loadWith('')}\n${loadWith('').replace('load t', 'load t_trapped')}`,
  loadWith('').replace('load t', 'load "a b"'),
];

const WRONG_CLAUSES = [
  // Syntax
  'stratgy upsert',
  'strategy upsret',
  'from "a.csv"',
  "from 'a.csv",
  'from ‘a.csv’',
  "from 'a.csv' delimeter ';'",
  "warehouse 'a'",
  'key claim_id;',
  '# a comment',
  'key \u200b',
  'trap when amount < 0',
  'trap low amount < 0',
  "trap low when message 'Too low'",
  'trap low when amount <',
  'trap low when 0 < amount < 9',
  'trap low when amount in (select a from b)',
  'trap low when amount not 3',
  'trap low when in > 3',
  'trap old when service_date < current_date - interval 3 dais',
  'limit deletes 20',
  // Clauses and strategies
  'key claim_id\nkey amount',
  'limit trapped 5%\nlimit trapped 101%',
  'strategy upsert',
  'duplicates keep last',
  "strategy mirror\nkey claim_id\ndelete when amount = 0\nkeys from 'live.csv'",
  'limit deletes 5%',
  "from 'in/{%Y}.csv'\nstrategy replace",
  "strategy upsert\nkey claim_id\nkeys from 'live/*.csv'",
  "from each 'in/*.csv'",
  "from all 'a.csv'\nstrategy replace",
  // Sources
  "from ''",
  "from 'https://example.com/a.csv'",
  "from 'a_{%Y-%q}.csv'",
  "from 'a_{%Y.csv'",
  "from 'a.{csv,txt}'",
  "from 'a.csv' delimiter ';;' decimal ';' header 0 footer 1.5 sheet ''",
  "from 'a.csv' encoding 'windows-1225' timezone 'Europe/Berln'",
  "from 'a.csv' null 'a' null 'b'",
  "from 'a.csv' header none",
  // Columns
  'trap low when amuont < 0',
  'key nothing_like_it',
  'key claim_id, ClaimId',
  "fix file_name = 'a'",
  'date file_date',
  'fix scroe = 1',
  'column lat double',
  'column lat double from "Latitude"\ntrap far when latitude > 90',
  'column amount double\ncolumn Amount text',
  'column amount required optional',
  'column "%" = 1',
  'column amount = 1',
  'column a = b\ncolumn b = b + 1',
  'fix a = 1\ncolumn a = 2',
  'column a = 1\ntrap x when raw.a = 1\nignore a',
  'trap x when sorce.amount = 1 or amount.net = 1',
  'trap x when file_date is null',
  'ignore scroe',
  'ignore score, amount\ntrap x when score > 1\ncolumn amount text',
  // Types and formats
  'column amount decmal',
  'column amount money',
  'column amount float',
  'column amount decimal(2, 5)',
  'column amount integer(5)',
  'trap x when amount::intger = 1',
  'date amount\ncolumn amount double',
  "column amount double format '%d'",
  "column service_date date format '%d/%Q', 'dd/mm/yyyy'",
  // Functions and rules
  'trap x when yeer(service_date) = 1',
  'trap x when nvl(amount, 0) = 0 or constructor(1)',
  'trap x when count(*) > max(amount, 1)',
  'trap x when random() > 0.5',
  'trap x when year() = round(1, 2, 3) or concat() = pi(1)',
  'trap x when amount = null',
  'trap x when true\nwarn X when true',
  'trap missing_key when true\ntrap error_missing_key when true',
  'column amount double required\ntrap missing_amount when true\ntrap invalid_amount when true',
];

test('each mistake is named, at its place, with the way past it', async () => {
  const cases = [...WRONG_SPECS.map((text) => [text, text]), ...WRONG_CLAUSES.map((text) => [text, loadWith(text)])];
  const sections = cases.map(([shown, text]) => {
    const report = reportOf(text, CLAIMS);
    expect(report, text).not.toEqual([]);
    return [shown, ...report.map((line) => `  => ${line}`)].join('\n');
  });
  await expect(`${sections.join('\n\n')}\n`).toMatchFileSnapshot('diagnostics.snapshot.txt');
});

test.each([
  'key ClaimId, "Service Date"',
  'column lat double from "Breite", "Latitude"\ntrap far when lat > 90',
  'column note text optional\ntrap x when note is null',
  'key claim_id, optional province\ncolumn province text\nfix province = upper(province)',
  'key twice\ntrap x when twice > 1\ncolumn twice = amount * 2\nfix twice = 0 when twice < 0',
  "from 'in/{%Y-%m-%d}.csv'\ncolumn day = file_date\ndate day\nskip old when file_name like 'old%'",
  "from 'in/{%Y}.csv'\nkey claim_id, file_name\ndate file_date",
  "from '${INBOX}/a.csv'\nstrategy replace",
  "from 'C:\\data\\a.csv' timezone 'europe/berlin' encoding 'Shift_JIS'",
  "from 'in/*.csv'\nstrategy replace by file_name",
  'trap missing_amount when amount is null\ntrap invalid_score when score > 100',
])('no complaint about %j', (clauses) => {
  expect(reportOf(loadWith(clauses), CLAIMS)).toEqual([]);
});

test('without a schema, column names are taken on trust', () => {
  expect(reportOf(loadWith('key file_name, anything\ntrap x when raw.whatever > 1'))).toEqual([]);
});

test('a field that JSON lacks may come later, so it is a warning', () => {
  const schemas = schemasWith(['amount'], { open: true });
  expect(reportOf(loadWith('key amuont'), schemas)).toEqual([
    expect.stringMatching(/^warning unknown-column.*`amount`/),
  ]);
});

test('a source that cannot be read is a warning on its path', () => {
  const schemas = new Map([['t', { problem: 'No file matches.' }]]);
  expect(reportOf(loadWith('key id'), schemas)).toEqual(["warning unreadable-source «'a.csv'» No file matches."]);
});

test('places count from 1, whatever the line ends', () => {
  const text = '\uFEFFab\r\ncd\re';
  const places = ['b', 'd', 'e'].map((letter) => lineAndColumn(text, text.indexOf(letter)));
  expect(places).toEqual([
    { line: 1, column: 2 },
    { line: 2, column: 2 },
    { line: 3, column: 1 },
  ]);
});
