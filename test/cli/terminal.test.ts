import { expect, test } from 'vitest';
import { tabulate } from '../../server/src/cli/terminal';
import { Project } from '../engine/project';

test('a table may have more rows than a call has arguments', () => {
  expect(tabulate([['long', 'b'], ...Array(300_000).fill(['a', 'b'])]).at(-1)).toBe('a     b');
});

test('a query takes `decimal` and `timezone`, and its profile names no files', async () => {
  const project = Project.of(
    `from query 'select ''1,234'' as n, ''2024-01-01 01:00'' as t' decimal ',' timezone 'Europe/Berlin'`,
    'strategy replace',
    'column n decimal(9, 3)',
    'column t timestamptz',
  );
  await project.run();
  expect(await project.rows('select n, t from t')).toEqual([['1.234', '2024-01-01 00:00:00+00']]);
  expect((await project.cli('profile', 't.load', 't')).stdout).toMatch(/^Profile of t(, from \S.*)?\n/);
});
