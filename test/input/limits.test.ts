// Each input is past a limit of docs/limits.md, and goes to a real process that has little memory.
import { spawnSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { Project } from '../engine/project';
import { workbook } from '../engine/workbook';
import { CLI } from '../lsp/project';
import { eventually, startSession } from '../lsp/session';

const MEMORY_CAP = '--max-old-space-size=256';
const SHEET = 'xl/worksheets/sheet0.xml';

const times = (count: number, each: (index: number) => string, between = '') =>
  Array.from({ length: count }, (_, index) => each(index)).join(between);
const load = (name: string, from: string, more = '') => `load ${name} {\nfrom ${from}\nstrategy replace\n${more}\n}\n`;
const rule = (condition: string) => load('t', "'a.csv'", `trap a when ${condition}`);

function capped(project: Project, ...args: string[]) {
  const run = spawnSync(process.execPath, [MEMORY_CAP, CLI, ...args], { cwd: project.folder, encoding: 'utf8' });
  expect(run.stderr).not.toMatch(/out of memory|\n\s+at /);
  return run;
}

const SPECS: [string, RegExp][] = [
  ['-'.repeat(1_000_001), /limit of 1,000,000 characters/],
  ['x\n'.repeat(10_000_000), /limit of 1,000,000 characters/],
  [times(2001, (index) => load(`t${index}`, `t${index + 1}`)), /loads than the limit of 2,000/],
  [load('t', "'a.csv'", 'x\n'.repeat(20_000)), /clauses than the limit of 20,000/],
  [rule(`x in (${'1,'.repeat(25_000)} 1)`), /limit of 50,000 words/],
  [rule(`${'('.repeat(101)}x${')'.repeat(101)}`), /100 levels/],
  [rule(`${'('.repeat(20_000)}${']'.repeat(20_000)}`), /100 levels/],
  [rule(`${'case when x then '.repeat(101)}x${' end'.repeat(101)}`), /100 levels/],
  [rule(`x${' or x'.repeat(500)}`), /500 operators/],
  [load('t', `'${'{%d}'.repeat(100_000)}'`, "publish to 'a.csv'").replace('from', 'from all'), /limit of 2,000 char/],
];

test('a spec past a limit is refused, by the command line and by a language server that goes on', async () => {
  const project = new Project();
  const session = await startSession({ 't.load': '' }, { trusted: false }, {}, [MEMORY_CAP]);
  const document = await session.open('t.load');
  for (const [text, limit] of SPECS) {
    expect(capped(project.write('t.load', text), 'run', 't.load')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(limit),
    });
    await document.edit(text);
    await document.complete(3, 1 << 30);
    await document.lenses();
    await eventually(() => document.diagnostics()?.map(({ message }) => message)).toEqual([
      expect.stringMatching(limit),
    ]);
  }
  await document.edit('lo');
  expect((await document.complete(0, 2)).map(({ label }) => label)).toContain('load');
});

test('an expression just within the limits runs', async () => {
  const nested = `${'abs('.repeat(100)}n${')'.repeat(100)}`;
  const project = Project.of(
    "from 'a.csv'",
    'strategy replace',
    'column n integer',
    `column a = ${nested}`,
    `column b = n${' + n'.repeat(499)}`,
  );
  expect(capped(project.write('a.csv', 'n\n-1\n'), 'run', 't.load')).toMatchObject({ status: 0 });
  expect(await project.rows('select a, b from t')).toEqual([['1', '-500']]);
});

/** A gzip file may be several in a row, so a gigabyte costs nothing to make. */
const endless = (start: string, repeated: string) =>
  Buffer.concat([gzipSync(start), ...Array(1000).fill(gzipSync(repeated.repeat(1e6 / repeated.length)))]);

function withRows(header: string[], rows: string, strings = '') {
  const files = unzipSync(workbook({ a: [header] }, { strings }));
  files[SHEET] = strToU8(strFromU8(files[SHEET]).replace('</sheetData>', `${rows}</sheetData>`));
  return Buffer.from(zipSync(files, { level: 1 }));
}

/** The zip's directory says that an entry unpacks to so many bytes, which is all that a refusal needs to read. */
function withSize(entry: string, bytes: number) {
  const zip = withRows(['review_id', 'review_approved'], '');
  zip.writeUInt32LE(bytes, zip.lastIndexOf(entry) - 22);
  return zip;
}

const farCells = (column: string) => `<row><c><v>1</v></c><c r="${column}1"><v>1</v></c></row>`.repeat(50_000);
const WIDE = /more columns in .* than the limit of 5,000/;
const LONG = /longer than the limit of 16 million characters/;

test('a source past a limit fails its load', async () => {
  const files: Record<string, [string | Buffer, RegExp]> = {
    'line.csv.gz': [endless('', 'a'), LONG],
    'later.csv.gz': [endless('a,b\n1,2\n3,', 'a'), LONG],
    'quoted.csv.gz': [endless('a,b\n1,2\n3,"', 'a'), LONG],
    'commas.csv.gz': [endless('', ','), /limit of/],
    'line.jsonl.gz': [endless('{"a":"', 'a'), LONG],
    'quotes.csv': [`a\n"${'""'.repeat(7e6)}"\n`, /limit of a few million quotes/],
    'wide.csv': [`${times(500_000, (index) => `c${index}`, ',')}\n1\n`, WIDE],
    'keys.jsonl': [times(1_000_000, (index) => `{"k${index}":1}\n`), WIDE],
    'row.jsonl': [`{${times(1_000_000, (index) => `"k${index}":1`, ',')}}\n`, WIDE],
    'sheet.xlsx': [withSize(SHEET, 2.1e9), /limit of 2,000 MB for a sheet/],
    'texts.xlsx': [withSize('xl/sharedStrings.xml', 5.1e8), /limit of 500 MB for its shared texts/],
    'styles.xlsx': [withSize('xl/styles.xml', 1.1e8), /limit of 100 MB for its styles/],
    'text.xlsx': [withRows(['a'], '', `<si>${`<r><t>${'a'.repeat(1000)}</t></r>`.repeat(17_000)}</si>`), LONG],
    'echo.xlsx': [
      withRows(['a'], `<row>${'<c t="s"><v>0</v></c>'.repeat(1000)}</row>`, `<si><t>${'a'.repeat(1e6)}</t></si>`),
      LONG,
    ],
    'deep.xlsx': [withRows(['a'], '<a>'.repeat(1000)), /limit of 100/],
    'far.xlsx': [withRows(['a'], farCells('XFD')), WIDE],
  };
  const project = new Project();
  for (const [name, [content]] of Object.entries(files)) project.write(name, content);
  const wide = `select ${times(5001, (index) => `1 as c${index}`, ',')}`;
  await project.sql(`create table wide as ${wide}; copy wide to 'wide.parquet'`, 'other.duckdb');
  const sources = [...Object.keys(files), 'wide.parquet'].map((name) => `'${name}'`);
  const loads = [...sources, 'other.wide', `query '${wide}'`].map((from, index) => load(`t${index}`, from));
  project.write('t.load', `connection other duckdb 'other.duckdb'\n${loads.join('')}`);
  const errors = JSON.parse(capped(project, 'run', 't.load', '--json').stdout).loads.map(({ error }) => error);
  const limits = [...Object.values(files).map(([, limit]) => limit), WIDE, WIDE, WIDE];
  expect(errors).toEqual(limits.map((limit) => expect.stringMatching(limit)));
});

test('a workbook past a limit decides nothing', async () => {
  const project = Project.of("from 'a.csv'", 'strategy replace').write('a.csv', 'id\n1\n');
  await project.run();
  for (const [content, limit] of [
    [withSize('xl/sharedStrings.xml', 5.1e8), /limit of 500 MB/],
    [withRows(['review_id', 'review_approved'], farCells('XFD')), /cells than the limit of 10 million/],
  ] as const) {
    expect(capped(project.write('a.xlsx', content), 'review', 'import', 't.load', 'a.xlsx')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(limit),
    });
  }
});

test('a web page in the place of a file fails the load, and leaves the table', async () => {
  const project = Project.of("from 'a.csv'", 'strategy replace').write('a.csv', '<b>\n1\n');
  await project.run();
  for (const page of [
    '\uFEFF\r\n<!DOCTYPE html>\n<p>Sign in</p>\n',
    '<HTML lang="en">\n',
    '<?xml version="1.0"?>\n<Error/>',
  ])
    expect(await project.write('a.csv', page).failure()).toMatch(/a\.csv is a web page or XML.*`as csv header none`/);
  expect(await project.rows('select b from t')).toEqual([['1']]);
  project.write('t.load', load('lines', "'a.csv' as csv header none", 'column line text'));
  expect((await project.run()).counts.read).toBe(2);
});

test('JSON is kept as it is, however deep', async () => {
  const deep = `${'['.repeat(1e6)}${']'.repeat(1e6)}`;
  const project = Project.of("from 'a.jsonl'", 'strategy replace').write('a.jsonl', `{"a":${deep}}\n`);
  expect(capped(project, 'run', 't.load')).toMatchObject({ status: 0 });
  expect(await project.rows("select a::text = repeat('[', 1000000) || repeat(']', 1000000) from t")).toEqual([
    ['true'],
  ]);
});
