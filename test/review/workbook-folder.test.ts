import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Archive } from '../../server/src/sources/xlsx/archive';
import { Project } from '../engine/project';
import { no, Sheet, yes } from './sheets';

const spec = (load) => `warehouse 'w.duckdb'
review in 'review'
load ${load} {
  from 'a.csv'
  strategy upsert
  key id
  trap bad when x < 0
}`;
const loop = () => new Project(spec('t')).write('a.csv', 'id,x\n1,-1\n2,-2\n3,3\n');
const workbooks = (project) => fs.readdirSync(project.path('review')).sort();
const open = (project, at = 0) => Sheet.open(project.path(`review/${workbooks(project)[at]}`));
/** All that a run prints, so that it does not matter which load a notice is under. */
async function said(project, label = 't.load') {
  const { status, output } = await project.cli('run', label);
  expect(status).toBe(0);
  return output;
}

test('the sample goes as its README says', async () => {
  const project = new Project();
  fs.cpSync('samples/review-loop', project.folder, {
    recursive: true,
    filter: (path) => !/\.duckdb|[\\/]review$|incoming.*05-12/.test(path),
  });
  fs.renameSync(project.path('invoices.load'), project.path('t.load'));
  expect((await project.run()).counts).toMatchObject({ rows: 4, pending: 4 });

  const sheet = await open(project);
  expect(sheet.rows.map((row) => row.invoice_no)).toEqual(['INV-2042', 'INV-2044', 'INV-2046', 'INV-2047']);
  sheet.type(yes(), yes({ amount: '870.00' }), yes({ due_date: '2025-05-31' }), no()).save();
  fs.cpSync(project.path('later'), project.path('incoming'), { recursive: true });
  const { counts, notices } = await project.run();
  expect(counts).toMatchObject({ inserted: 2, updated: 1, trapped: 1, rows: 9, pending: 1 });
  expect(notices).toEqual([expect.stringContaining('3 approved, 1 rejected'), expect.stringContaining('Wrote 1 row')]);
  expect((await open(project, 1)).rows).toMatchObject([{ invoice_no: 'INV-2050' }]);
  expect(
    await project.rows(
      "select supplier_no, amount, days_to_pay from invoices where invoice_no in ('INV-2044', 'INV-2046') order by invoice_no",
    ),
  ).toEqual([
    ['01870', '870.00', '30'],
    ['00954', '156.20', '30'],
  ]);
});

test('a workbook is opened only when it has been saved since it was written or read', async () => {
  const project = loop();
  const opening = vi.spyOn(Archive, 'open');
  onTestFinished(() => opening.mockRestore());
  const openedByRun = async () => {
    opening.mockClear();
    await project.run();
    return opening.mock.calls.length;
  };
  expect([await openedByRun(), await openedByRun()]).toEqual([0, 0]);
  (await open(project)).type(yes()).save();
  expect([await openedByRun(), await openedByRun()]).toEqual([1, 0]);
  (await open(project)).type({}, yes()).save();
  expect(await said(project)).toContain('1 approved, 1 answer taken in before');
  expect(workbooks(project)).toHaveLength(1);
});

test('a dry run neither reads nor writes workbooks', async () => {
  const project = loop();
  await project.run('--dry-run');
  expect(fs.existsSync(project.path('review'))).toBe(false);
  await project.run();
  (await open(project)).type(yes()).save();
  await project.run('--dry-run');
  expect(await project.rows('select count(*) from t')).toEqual([['1']]);
});

test('a workbook that is half copied is a notice until it is whole', async () => {
  const project = loop();
  await project.run();
  const sheet = await open(project);
  sheet.type(yes(), yes()).save();
  const whole = fs.readFileSync(sheet.file);
  for (const size of [0, whole.length >> 1]) {
    fs.writeFileSync(sheet.file, whole.subarray(0, size));
    expect(await said(project)).toMatch(/review\/t_.*\.xlsx cannot be read/);
  }
  fs.writeFileSync(sheet.file, whole);
  expect((await project.run()).counts).toMatchObject({ rows: 3, pending: 0 });
});

test('of a workbook that is still open, the saved answers count, and its lock files are passed over', async () => {
  const project = loop();
  await project.run();
  const [name] = workbooks(project);
  (await open(project)).type(yes()).save();
  project.write(`review/~$${name}`, 'owner').write(`review/.~lock.${name}#`, 'owner');
  const locked = vi
    .spyOn(Archive, 'open')
    .mockRejectedValueOnce(Object.assign(new Error('EBUSY'), { syscall: 'open' }));
  onTestFinished(() => locked.mockRestore());
  expect(await said(project)).toContain(`${name} cannot be opened`);
  const output = await said(project);
  expect(output).toContain('1 approved');
  expect(output).not.toContain('cannot');
});

test('a bad answer is a notice, once, and a long list of them is cut short', async () => {
  const project = loop().write('a.csv', `id,x\n${Array.from({ length: 13 }, (_, id) => `${id},-1\n`).join('')}`);
  await project.run();
  const sheet = await open(project);
  sheet
    .type(...sheet.rows.map(() => ({ review_approved: 'perhaps' })))
    .type(yes())
    .save();
  const { notices, counts } = await project.run();
  expect(counts.rows).toBe(1);
  expect(notices).toHaveLength(12);
  expect(notices[1]).toMatch(/^review\/t_.*xlsx, row 3: review_approved says 'perhaps'/);
  expect(notices[11]).toContain('2 more such rows');
  expect((await project.run()).notices).toEqual([]);
});

test('two specs that share a warehouse and a folder each get their answers', async () => {
  const project = loop().write('u.load', spec('u'));
  await said(project);
  await said(project, 'u.load');
  (await open(project, 1)).type(yes()).save();
  expect(await said(project)).toContain('has no row that this spec trapped');
  expect(await said(project, 'u.load')).toContain('1 approved');
  expect(await said(project)).not.toContain('xlsx');
});

test('a folder that cannot be used is a notice, and the rows are exported once it can', async () => {
  const project = loop().write('review', 'a file');
  expect(await said(project)).toContain('cannot be written');
  expect(await said(project)).toContain('cannot be read');
  fs.rmSync(project.path('review'));
  expect(await said(project)).toContain('Wrote 2 rows');
});

test('an approval that runs into a conflict is asked for again, and only the new workbook settles it', async () => {
  const project = loop().write('a.csv', 'id,x\n1,1\n1,-1\n');
  await project.run();
  (await open(project)).type(yes()).save();
  expect(await said(project)).toMatch(/duplicate_key.*in a new workbook.*Wrote 1 row/s);
  (await open(project)).save();
  expect(await said(project)).not.toContain('Wrote');
  expect(await project.rows('select x from t')).toEqual([['1']]);

  (await open(project, 1)).type(yes()).save();
  await project.run();
  expect(await project.rows('select x from t')).toEqual([['-1']]);
});
