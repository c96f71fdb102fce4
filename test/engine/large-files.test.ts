// DuckDB reads a large CSV file in place, and a snapshot's unchanged lines are not read at all. A gzipped file takes
// neither shortcut, and a load that reads `file_name` is evaluated whole, so that pair is the plain path to compare with.
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Project } from './project';

const ROWS = 20_000;
const lineOf = (id, amount = `${id % 1000}.50`) => `${id},${amount},${'x'.repeat(50)} ${id}`;
const clean = () => [
  'id,amount,note',
  ...Array.from({ length: ROWS }, (_, id) => lineOf(id, id === 19_000 ? '-1' : undefined)),
];
const withLines = (changes) =>
  `${Object.assign(clean(), changes)
    .filter((line) => line !== undefined)
    .join('\n')}\n`;

const VERSIONS = {
  'one value changed': withLines({ 15_001: lineOf(15_000, '7.25') }),
  'rows gone, added and moved': withLines({ 5: undefined, 9000: lineOf(90_000), 15_000: lineOf(3), 4: lineOf(14_999) }),
  'a new bad value, and one to widen for': withLines({
    12_001: lineOf(12_000, 'n/a'),
    12_002: lineOf(12_001, '0.125'),
  }),
  'a conflict with an unchanged row, and a copy of one': withLines({ 15_001: lineOf(7, '1'), 15_002: lineOf(8) }),
  'blank lines, separators and a repeated header': withLines({
    15_001: '',
    15_002: ',,',
    15_003: ' ',
    15_004: 'id,amount,note',
  }),
  'a short line and a long one': withLines({ 15_001: '15000,1', 15_002: `${lineOf(15_001)},` }),
  'a line break inside quotes': withLines({ 15_001: '15000,1,"two\nlines"' }),
  'a quoted value around unchanged lines': withLines({ 15_001: '15000,1,"opens', 15_004: 'closes"' }),
  'values that are not in their printed form': withLines({
    15_001: '15000,1.5,x',
    15_002: '15001,-0.00, x',
    15_003: '15002,2e0,x\u00a0',
  }),
  'a number too large for its type': withLines({ 15_001: lineOf(15_000, `${'9'.repeat(17)}.00`) }),
  'a stray quote': withLines({ 15_001: '15000,1,"opens' }),
  'padding and quotes': withLines({
    15_001: ' 15000 ,"1" ,   "a, b"',
    15_002: '15001,2,5" disk',
    15_003: '15002,3,  "x"',
  }),
  'mixed line ends': withLines({ 15_001: `${lineOf(15_000)}\r`, 15_002: `${lineOf(15_001)}\r${lineOf(70_000)}` }),
  'Windows line ends and a byte order mark': `\uFEFF${withLines({ 2: lineOf(1, '-5') }).replaceAll('\n', '\r\n')}`,
  'no last line end': withLines({ [ROWS]: lineOf(ROWS - 1, '-3') }).trimEnd(),
  'blank lines at the end': `${withLines({ 9: lineOf(8, '1') })}\n\n\n`,
};

async function outcome(project, name, contents) {
  const reports = [];
  for (const content of contents) {
    project.write(name, name.endsWith('.gz') ? gzipSync(content) : content);
    const { counts, traps } = await project.run();
    reports.push({ counts, traps });
  }
  const table = await project.rows(
    'select count(*), sum(md5_number_lower(concat_ws(chr(9), id, amount, note))) from t',
  );
  return {
    reports,
    table,
    trapped: await project.rows('select id, amount, _text, _rules, _status, _line from t_trapped order by all'),
  };
}

const RULES = ['key id', 'trap negative when amount < 0', 'warn round when id % 5000 = 0'];

test.each(Object.entries(VERSIONS))('the shortcuts change nothing: %s', async (_, version) => {
  const contents = [withLines({}), version, withLines({})];
  const quick = Project.of("from 'a.csv'", 'strategy mirror', ...RULES);
  const plain = Project.of("from 'a.csv.gz'", 'strategy mirror', ...RULES, "skip never when file_name = ''");
  const expected = await outcome(plain, 'a.csv.gz', contents);
  expect(expected.reports[1].counts.read).toBeGreaterThan(ROWS - 10);
  expect(await outcome(quick, 'a.csv', contents)).toEqual(expected);

  const first = (name) => outcome(Project.of(`from '${name}'`, 'strategy upsert', ...RULES), name, [version]);
  expect(await first('a.csv')).toEqual(await first('a.csv.gz'));
});

// What stands in place of some lines. Each is delivered after each other, so that fingerprints from one meet the next.
const ODD_LINES = [
  '9000,1,"two\nlines"',
  '9000,1,"two\nothers"',
  '9000,1,"two\n\r\nlines, ""quoted""\n"\n\n9001,1',
  `9000,1,"two\n${lineOf(8)}\nlines"`,
  '9000,1,"two\n9001,1,lines"',
  '9000,1,"two',
  '9001,1,lines"',
  '9000,1,5" disk\n\n9001,2,  "a\nb"  ',
  '9000,1,"two\rlines"',
];

test.each(ODD_LINES)('a snapshot with rows of several lines is taken line by line all the same: %j', async (odd) => {
  const version = (lines) => withLines({ 9001: lines, 9002: undefined });
  const contents = ODD_LINES.flatMap((other) => (other > odd ? [version(odd), version(other)] : []));
  contents.push(version(odd), withLines({ 9: undefined, 9001: odd, 9002: undefined }));
  const quick = Project.of("from 'a.csv'", 'strategy mirror', ...RULES);
  const plain = Project.of("from 'a.csv.gz'", 'strategy mirror', ...RULES, "skip never when file_name = ''");
  expect(await outcome(quick, 'a.csv', contents)).toEqual(await outcome(plain, 'a.csv.gz', contents));
});

test('bytes that are not UTF-8, far down a file, name the encoding', async () => {
  const project = Project.of("from 'a.csv'", 'strategy mirror', 'key id').write('a.csv', withLines({}));
  await project.run();
  project.write('a.csv', Buffer.from(withLines({ [ROWS]: '1,1,Zoë' }), 'latin1'));
  expect(await project.failure()).toMatch(/a\.csv is not UTF-8.*encoding/);
  expect(await project.failure('--full')).toMatch(/a\.csv is not UTF-8.*encoding/);
});

test('a value that breaks the form of its column is found however far down it is', async () => {
  const project = Project.of("from 'a.csv'", 'strategy upsert', 'key id', 'column n integer', 'column day date');
  await project.sql(`copy (select range as id, if(range = 390000, '1.5', '2') as n, if(range = 395000, '2024-02-30', '2024-02-29') as day,
    if(range = 399999, ' padded ', 'a text that makes the file large') as note from range(400000)) to 'a.csv'`);
  await project.run();
  expect(await project.rows('select n, day, _line from t_trapped order by 3')).toEqual([
    ['1.5', '2024-02-29', '390002'],
    ['2', '2024-02-30', '395002'],
  ]);
  expect(await project.rows('select note from t where id = 399999')).toEqual([['padded']]);
});

test('several large files keep their own lines', async () => {
  const project = Project.of("from all 'in/*.csv'", 'strategy mirror', ...RULES);
  const shifted = (by) => withLines({}).replace(/^\d+/gm, (id) => String(Number(id) + by));
  project.write('in/1.csv', shifted(0)).write('in/2.csv', shifted(100_000));
  await project.run();
  project.write('in/2.csv', shifted(100_000).replace('100007,7.50', '100007,-7'));
  expect((await project.run()).counts).toMatchObject({ read: 2 * ROWS, unchanged: 2 * ROWS - 3, trapped: 3 });
  expect(await project.rows('select id, _file, _line from t_trapped order by id::bigint')).toEqual([
    ['19000', 'in/1.csv', '19002'],
    ['100007', 'in/2.csv', '9'],
    ['119000', 'in/2.csv', '19002'],
  ]);
});

test('rows in conflict go to review as they came, from a large file and a small one', async () => {
  const outcomeOf = async (ending, pack) => {
    const project = Project.of(`from 'in/*.${ending}'`, 'strategy upsert', ...RULES);
    project.write(`in/1.${ending}`, pack(withLines({ 9: ' 6 ,7.5,"a, ""b"""', [ROWS]: lineOf(15_000, '1') })));
    project.write(`in/2.${ending}`, pack('note,amount,id\n"two\nlines",1,3\nother,2,3\n'));
    await project.run();
    return project.rows(
      "select id, amount, note, _line, _review_id from t_trapped where _rules::text like '%duplicate%' order by all",
    );
  };
  const expected = await outcomeOf('csv.gz', gzipSync);
  expect(expected.length).toBe(6);
  expect(await outcomeOf('csv', (text) => text)).toEqual(expected);
});

test('a repeated key is found among very many', async () => {
  const project = Project.of("from 'a.csv'", 'strategy upsert', 'key id');
  await project.sql("copy (select if(range = 250000, 17, range) as id, range as v from range(300000)) to 'a.csv'");
  expect((await project.run()).counts).toMatchObject({ inserted: 299_998, trapped: 2 });
});

test('a value of megabytes loads, and a line past the limit is refused', async () => {
  const project = Project.of("from 'a.csv'", 'strategy replace').write(
    'a.csv',
    `id,note\n1,"${'é\n'.repeat(1_500_000)}x"\n2,b\n`,
  );
  await project.run();
  expect(await project.rows('select length(note) from t order by id')).toEqual([['3000001'], ['1']]);
  project.write('a.csv', `id,note\n1,${'x'.repeat(17_000_000)}\n`);
  expect(await project.failure()).toMatch(/Line 2 of a\.csv is longer than the limit/);
});

test('a large file loads though its values hold lines that look like rows', async () => {
  const lines = Array.from({ length: 40 }, (_, line) => `${line},1,a,b,c,d`).join('\n');
  const rows = Array.from({ length: 100_000 }, (_, id) => `${id},"${lines}"\n`);
  const project = Project.of("from 'a.csv'", 'strategy upsert', 'key id').write('a.csv', `id,note\n${rows.join('')}`);
  await project.run();
  expect(await project.rows('select count(*), min(note), max(note) from t')).toEqual([['100000', lines, lines]]);
  expect((await project.cli('reconcile', 't.load')).status).toBe(0);
  expect(await project.cli('profile', 't.load', 't')).toMatchObject({ status: 0, stderr: '' });
});
