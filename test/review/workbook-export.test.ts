import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withDesk } from '../../server/src/operations/review';
import { exportPending } from '../../server/src/review/workbook/export';
import { saveAsNew } from '../../server/src/review/workbook/save';
import { Project } from '../engine/project';
import { documentOf, Sheet } from './sheets';

const negatives = (...clauses) =>
  Project.of(
    "from 'a.csv'",
    'strategy upsert',
    'key id',
    "trap bad when x < 0 message 'Not below zero'",
    ...clauses,
  ).write('a.csv', 'id,x,zip\n1,-1,00501\n2,2,10001\n3,-3,\n');

async function exportOf(project, ...flags) {
  return JSON.parse((await project.cli('review', 'export', 't.load', 't', ...flags, '--json')).stdout);
}

test('has the review columns, the values, and then the context', async () => {
  const { headers, rows } = await Sheet.exported(negatives('column twice = x * 2'));
  expect(headers.join(' ')).toBe(
    'review_id review_approved review_note review_by review_problems id x zip _file _line twice',
  );
  expect(rows.map((row) => Object.values(row).slice(1))).toEqual([
    ['', '', '', expect.stringContaining('Not below zero'), '1', '-1', '00501', 'a.csv', '2', '-2'],
    ['', '', '', expect.stringContaining('Not below zero'), '3', '-3', '', 'a.csv', '4', '-6'],
  ]);
});

test('has a frozen header, filters, a Yes/No list, text cells, marks and a guide', async () => {
  const { file } = await Sheet.exported(negatives());
  const [sheet, styles] = [documentOf(file, 'worksheets/sheet1'), documentOf(file, 'styles')];
  expect(sheet).toMatch(/<pane ySplit="1" [^>]*state="frozen"/);
  expect(sheet).toMatch(/<\/sheetData><autoFilter ref="A1:J3"\/><dataValidations.*<\/dataValidations><ignoredErrors>/);
  expect(sheet).toMatch(/<dataValidation type="list" sqref="B2:B3"[^>]*><formula1>"Yes,No"</);
  const styleOf = (cell) => styles.match(/<xf .*?>/g)[new RegExp(`<c r="${cell}" s="(\\d+)"`).exec(sheet)[1]];
  const [, text] = /numFmtId="(\d+)" formatCode="@"/.exec(styles);
  // H3 is empty, and must keep what is typed into it as text too.
  for (const cell of ['A2', 'G2', 'H2', 'H3']) expect(styleOf(cell)).toContain(`numFmtId="${text}"`);
  expect(['F2', 'G2', 'H2'].map((cell) => styleOf(cell).includes('applyFill'))).toEqual([false, true, false]);
  expect(documentOf(file, 'workbook')).toContain('name="What to do"');
  expect(documentOf(file, 'sharedStrings')).toContain('send it back');
});

test('a row is as high as its problems need, and a computed column is never marked', async () => {
  const long = `trap worse when twice < -4 message '${'Far below zero. '.repeat(4)}'`;
  const sheet = documentOf((await Sheet.exported(negatives('column twice = x * 2', long))).file, 'worksheets/sheet1');
  expect(sheet.match(/<row r="[23]".*?>/g)).toEqual(['<row r="2">', '<row r="3" ht="30" customHeight="1">']);
  expect(new Set(sheet.match(/(?<=<c r="[JK]3" s=")\d+/g)).size).toBe(1);
});

test('never overwrites a file', async () => {
  const project = negatives().write('r.xlsx', 'answers');
  await project.run();
  const refusal = await project.cli('review', 'export', 't.load', 't', '--out', 'r.xlsx');
  expect(refusal).toMatchObject({ status: 2, stderr: expect.stringContaining('r.xlsx exists') });
  expect(project.read('r.xlsx')).toBe('answers');

  const [first, second] = [await exportOf(project), await exportOf(project)];
  expect(first.path).toMatch(/review[\\/]t_\d{4}-\d\d-\d\d\.xlsx$/);
  expect(second.path).not.toBe(first.path);
  expect(fs.readdirSync(project.path('review'))).toHaveLength(2);
});

test('overwrites nothing on a drive that has no links either', async () => {
  const project = new Project().write('r.xlsx', 'old');
  const link = vi.spyOn(fs, 'linkSync').mockImplementation(() => {
    throw Object.assign(new Error('not supported'), { code: 'EPERM' });
  });
  onTestFinished(() => link.mockRestore());
  await saveAsNew(project.path('r.xlsx'), Buffer.from('new'));
  expect(fs.readdirSync(project.folder).map((name) => [name, project.read(name)])).toEqual([
    ['r.xlsx', 'old'],
    ['r_2.xlsx', 'new'],
  ]);
});

test('--new takes only the rows that were never exported, and no rows make no file', async () => {
  const project = negatives();
  expect(await exportOf(project)).toMatchObject({ path: null, rows: 0 });
  await Sheet.exported(project);
  expect((await project.cli('review', 'export', 't.load', 't', '--new')).stdout).toContain('no workbook was written');
  await project.write('a.csv', 'id,x,zip\n4,-4,\n').run();
  const { rows } = await Sheet.open((await exportOf(project, '--new')).path);
  expect(rows.map(({ id }) => id)).toEqual(['4']);
  expect(await exportOf(project)).toMatchObject({ rows: 3 });
});

test('rows that are too many for one workbook go on in the next', async () => {
  const project = negatives().write('a.csv', 'id,x\n1,-1\n2,-1\n3,-1\n4,-1\n5,-1\n');
  await project.run();
  const { paths, rows } = await withDesk({ path: project.path('t.load'), text: project.read('t.load') }, (desk) =>
    exportPending(desk, {
      plan: desk.plans[0],
      path: project.path('r.xlsx'),
      onlyNew: true,
      isCollected: false,
      mostRows: 2,
    }),
  );
  expect([rows, paths]).toEqual([5, ['r.xlsx', 'r_2.xlsx', 'r_3.xlsx'].map((name) => project.path(name))]);
  const sheets = await Promise.all(paths.map(Sheet.open));
  expect(sheets.map((sheet) => sheet.rows.map(({ id }) => id).join())).toEqual(['1,2', '3,4', '5']);
});

test.each([
  [['u'], 2, 'no load `u`'],
  [['t', '--out', 'r.csv'], 2, 'End it in .xlsx'],
  [['t', '--out', 'a.csv/r.xlsx'], 1, 'r.xlsx cannot be written'],
])('export %j is turned down, and marks nothing as exported', async (args, status, message) => {
  const project = negatives();
  await project.run();
  expect(await project.cli('review', 'export', 't.load', ...args)).toMatchObject({
    status,
    stderr: expect.stringContaining(message),
  });
  expect(await exportOf(project, '--new')).toMatchObject({ rows: 2 });
});
