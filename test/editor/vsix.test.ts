// Uses the packaged extension as a person would. The steps of each `describe` build on one another.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { ENDLESS } from '../lsp/project';
import { openEditorOn, packageExtension, page, project, ui } from './installed';
import { eventually } from './workbench';

packageExtension();

/** Starts a new line above the spec's last `}`. */
async function typeClause(text) {
  await page.keyboard.press('Control+End');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Control+Enter');
  await page.keyboard.type(text, { delay: 30 });
}

const expectLine = (pattern) => eventually(ui.tree).toContainEqual(expect.stringMatching(pattern));

const suggested = (label) =>
  ui.awaitSuggestion(page.locator('.suggest-widget .monaco-list-row.focused', { hasText: label }));

describe('the claims sample', () => {
  openEditorOn({}, 'claims');
  let trapped;

  test('a misspelt column gets a squiggle', async () => {
    await ui.openFile('claims.load');
    await page.locator('.codelens-decoration', { hasText: 'Run Load' }).first().waitFor();
    await typeClause('warn odd when amuont < 0 ');
    await eventually(ui.squiggles).toBe(1);
    // The squiggle may still be that of the half-typed line, and the sample has warnings of its own.
    await eventually(async () => {
      await page.keyboard.press('F8');
      return page.getByText('Did you mean `amount`?').first().isVisible();
    }).toBe(true);
    await ui.screenshot('squiggle');
    await page.keyboard.press('Escape');
  });

  test('running it says what is wrong', async () => {
    await ui.command('Loadspec: Preview Trapped Rows');
    await eventually(ui.notifications).toContain('amuont');
    await ui.screenshot('refused');
    await ui.command('Notifications: Clear All Notifications');
    await ui.revert();
    await eventually(ui.squiggles).toBe(0);
  });

  test('a word that is typed in full is not in the way of Enter', async () => {
    await typeClause('ignore provider_id');
    await suggested('provider_id');
    await page.keyboard.press('Enter');
    await eventually(ui.cursor).toMatch(/Col 3$/);
    await ui.revert();
  });

  test('a column that only the files name is completed in a half-written line', async () => {
    await typeClause('warn odd when length(prov');
    await suggested('provider_id');
    await ui.screenshot('completion');
    await page.keyboard.press('Tab');
    await eventually(ui.editorText).toContain('warn odd when length(provider_id)');
    await ui.revert();
  });

  test('the lens previews the trapped rows, and writes nothing', async () => {
    await page.locator('.codelens-decoration a', { hasText: 'Preview Trapped Rows' }).last().click();
    await expectLine(/^Preview .*trapped/);
    await expectLine(/^bad_score \d+ rows? trapped/);
    await ui.widenSideBar();
    await ui.screenshot('preview');
    expect(existsSync(join(project.folder, 'claims.duckdb'))).toBe(false);
    await ui.command('View: Close Editors in Other Groups');
  });

  test('a run from the palette fills the view, down to the offending value', async () => {
    await ui.command('Loadspec: Run All');
    await expectLine(/^Run 1 .*inserted/);
    await eventually(ui.tree).not.toContainEqual(expect.stringMatching(/^Preview/));
    const sql =
      "select _file, _line, score from claims_trapped where _rules = 'bad_score' and _status = 'pending' order by all limit 1";
    const [file, line, score] = project.loadspec('query', 'claims.load', sql).stdout.split(/\r?\n/)[1].split(',');
    trapped = { file: basename(file), line, label: `${basename(file)}:${line}` };

    await ui.expand('bad_score');
    await ui.expand(trapped.label);
    await expectLine(`^score ${score}$`);
    expect(await ui.row('score').locator('.codicon-error').count()).toBe(1);
    expect(await ui.row('claim_id').locator('.codicon-error').count()).toBe(0);
  });

  test('a rule leads to its clause, and a row to its line', async () => {
    const lines = readFileSync(join(project.folder, 'claims.load'), 'utf8').split('\n');
    await ui.row('bad_score').click();
    await eventually(ui.cursor).toContain(`Ln ${lines.findIndex((line) => /trap\s+bad_score/.test(line)) + 1},`);
    await ui.screenshot('results');
    await ui.row(trapped.label).click();
    await eventually(ui.activeTab).toBe(trapped.file);
    await eventually(ui.cursor).toContain(`Ln ${trapped.line},`);
    await ui.screenshot('row');
  });

  test('the results are still there after a reload', async () => {
    await page.reload();
    await expectLine(/^Run 1 .*inserted/);
  });
});

describe('beside other programs', () => {
  const SPEC = "load t {\n  from 'in/*.csv'\n  strategy append\n  trap negative when n < 0\n}\n";
  const HOSTILE = '<b>$(bug) [x](command:workbench.action.closeFolder)</b>';
  openEditorOn({ 't.load': SPEC, 'in/1.csv': `n,note\n1,a\n-1,${HOSTILE}\n`, ...ENDLESS });

  test('the view follows runs in a terminal, and does not hold the warehouse', async () => {
    await ui.showView();
    await expectLine(/^t not run yet/);
    expect(project.loadspec('run', 't.load').status).toBe(0);
    await expectLine(/^t 1 row, 1 pending/);
    project.write('in/2.csv', 'n,note\n2,b\n');
    expect(project.loadspec('run', 't.load').status).toBe(0);
    await expectLine(/^t 2 rows, 1 pending/);
    (await DuckDBInstance.create(join(project.folder, 't.duckdb'))).closeSync();
  });

  test("a file's text stays text", async () => {
    await ui.expand('negative');
    await ui.expand('1.csv:3');
    await eventually(ui.tree).toContain(`note ${HOSTILE}`);
  });

  test('while another program holds the warehouse the view stands, and then recovers', async () => {
    const holder = await DuckDBInstance.create(join(project.folder, 't.duckdb'));
    await ui.command('Loadspec: Refresh Results');
    await expectLine(/t\.duckdb/);
    await expectLine(/^t 2 rows, 1 pending/);
    await ui.screenshot('held');
    holder.closeSync();
    await eventually(ui.tree).not.toContainEqual(expect.stringMatching(/t\.duckdb/));
  });

  test('many trapped rows come a page at a time', async () => {
    project.write('in/3.csv', `n,note\n${Array.from({ length: 120 }, (_, index) => `${-2 - index},c\n`).join('')}`);
    expect(project.loadspec('run', 't.load', '--force').status).toBe(0);
    await expectLine(/^negative 121 rows/);
    const lastLine = async () => {
      await page.locator('.sidebar .monaco-list').press('End');
      return (await ui.tree()).at(-1);
    };
    await eventually(lastLine).toBe('Show more 21 left');
    await ui.row('Show more').click();
    await eventually(lastLine).toMatch(/^3\.csv:121 /);
    await page.locator('.sidebar .monaco-list').press('Home');
  });

  test('a load that fails says why, in a message and in the view', async () => {
    project.write('in/4.csv', 'other\n1\n');
    await ui.openFile('t.load');
    await ui.command('Loadspec: Run Load');
    await eventually(ui.notifications).toMatch(/t failed.*4\.csv/);
    await expectLine(/^t failed/);
    await ui.screenshot('failed');
    await ui.command('Notifications: Clear All Notifications');
  });

  test('Cancel ends a run, and frees the warehouse', async () => {
    await ui.openFile('endless.load');
    await ui.command('Loadspec: Run Load');
    await eventually(ui.notifications).toMatch(/Running endless: reading/);
    await ui.screenshot('progress');
    await page.locator('.notification-list-item').getByRole('button', { name: 'Cancel' }).click();
    await page.locator('.statusbar').getByText('Cancelled').waitFor();
    const { stdout } = project.loadspec(
      'query',
      'endless.load',
      "select count(*) from duckdb_tables() where table_name = 'endless'",
    );
    expect(stdout).toMatch(/\n0\s*$/);
  });
});

describe('an untrusted workspace', () => {
  const SPEC = "load t {\n  from 'a.csv'\n  strategy upsret\n  key idd\n}\n";
  openEditorOn({ 't.load': SPEC, 'a.csv': 'id\n1\n' }, undefined, { askForTrust: true });

  test('is parsed, but no data is read and nothing can be run', async () => {
    await ui.openFile('t.load');
    await ui.showView();
    await page.getByText('reads no data and runs nothing').waitFor();
    await eventually(ui.squiggles).toBe(1);
    await page.keyboard.press('F1');
    await page.keyboard.type('Loadspec: ');
    await page.locator('.quick-input-list', { hasText: 'Show Log' }).waitFor();
    expect(await page.locator('.quick-input-list').innerText()).not.toMatch(
      /Run|Rebuild|Review|Preview|Profile|Table|Spec from/,
    );
    await page.keyboard.press('Escape');
    await ui.screenshot('untrusted');
    expect(await page.locator('.codelens-decoration').count()).toBe(0);
    expect(await ui.squiggles()).toBe(1);
  });

  test('comes to life when it is trusted', async () => {
    await page.getByRole('button', { name: 'Manage Workspace Trust' }).click();
    await page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await expectLine(/^t not run yet/);
    await page.keyboard.press('Escape');
    await ui.openFile('t.load');
    await eventually(ui.squiggles).toBe(2);
    await page.locator('.codelens-decoration', { hasText: 'Run Load' }).waitFor();
  });
});
