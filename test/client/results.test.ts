// The results view and the status bar, drawn from a real warehouse with a stand-in for VS Code.
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Status } from '../../client/src/results/status';
import { ResultsStore } from '../../client/src/results/store';
import { ResultsTree } from '../../client/src/results/tree';
import { withoutLinks } from '../../client/src/wording';
import { readResults, readRunsOfLoad, readTrappedRows } from '../../server/src/operations/results';
import { Project } from '../engine/project';
import { AWKWARD, OBEYED } from '../input/awkward';

const bar = vi.hoisted(() => ({ text: '', tooltip: '', show() {} }));
vi.mock('vscode', () => ({
  TreeItem: class {
    constructor(readonly label: string) {}
  },
  ThemeIcon: class {
    constructor(readonly id: string) {}
  },
  ThemeColor: class {},
  TreeItemCollapsibleState: {},
  StatusBarAlignment: {},
  Uri: { parse: (path: string) => ({ path }) },
  window: { createStatusBarItem: () => bar },
  workspace: { asRelativePath: () => 't.load' },
}));

/** Every line of the view, as `icon label: description`, and every tooltip. It also draws the status bar. */
async function draw(project: Project) {
  const file = { path: project.path('t.load'), text: project.read('t.load') };
  const answers = { results: readResults, runs: readRunsOfLoad, trappedRows: readTrappedRows };
  const request = (method, { query }) => answers[method.replace('loadspec/', '')](file, query);
  const store = new ResultsStore({ request } as never);
  const nodes = [new ResultsTree(store).specNode({ path: 't.load', toString: () => 't.load' } as never, true)];
  for (const node of nodes) nodes.push(...(await node.children()));
  new Status().show(new Map([['t.load', (await store.loadsOf('t.load')).value]]));
  return {
    lines: nodes.map(({ iconPath, label, description }) => `${iconPath?.['id']} ${label}: ${description}`),
    tooltips: nodes.map(({ tooltip }) => tooltip),
  };
}

test('a publish that failed shows in the view and the status bar, until a run catches up', async () => {
  const project = Project.of("from 'a.csv'", 'strategy append', 'trap big when n > 1', "publish to 'out/t.csv'");
  await project.write('a.csv', 'n\n1\n2\n').write('out', 'a file in the place of the folder').failure();
  const failed = expect.stringMatching(/^error Not published to out\/t\.csv: .*the next run catches up/);
  expect((await draw(project)).lines).toEqual(
    expect.arrayContaining([
      'error t: 1 row, 1 pending, publishing failed',
      'pass Run 1: 1 inserted, 1 trapped',
      failed,
    ]),
  );
  expect(bar.text).toBe('$(error) Loadspec: 1 not published, 1 pending');

  for (const command of [
    ['review', 'approve', 't.load', '--rule', 'big'],
    ['undo', 't.load'],
  ]) {
    expect((await project.cli(...command)).status).toBe(1);
    await draw(project);
    expect(bar.text, command[0]).toMatch(/1 not published/);
  }

  fs.rmSync(project.path('out'));
  await project.run();
  expect((await draw(project)).lines).toContain('table t: 1 row, 1 pending');
  expect(bar.text).toBe('$(database) Loadspec: 1 pending');
});

test('awkward text stays text in the view and in notifications', async () => {
  const project = Project.of("from 'a.json'", 'strategy append', 'column n integer');
  await project.write('a.json', JSON.stringify([{ n: `${AWKWARD}\n2`, [AWKWARD]: AWKWARD }])).run();
  const { lines, tooltips } = await draw(project);
  expect(lines.join('')).toMatch(/error n: .*\\u001b\[2J.*\\u202e.* ↵ 2/);
  expect([...lines, ...tooltips, withoutLinks(AWKWARD)].join('')).not.toMatch(OBEYED);
  expect(withoutLinks(AWKWARD)).not.toContain('](');
});
