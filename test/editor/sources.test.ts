// Writing a spec in the packaged extension, from a database and from a workbook. The steps build on one another.
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { workbook } from '../engine/workbook';
import { webviewOf } from './grid';
import { openEditorOn, packageExtension, page, project, ui } from './installed';
import { eventually } from './workbench';

const SPEC = `connection shop sqlite 'shop.db'

load orders {
  strategy mirror
  publish to 'out/orders.parquet'
  -- from
}

`;
const REGIONS = [['region'], ['north']];

packageExtension();
openEditorOn({
  'sales.load': SPEC,
  'in/regions.xlsx': workbook({ Current: REGIONS, 'Last Year': REGIONS }),
  'in/returns.csv': 'id\n1\n',
});

/** Types, waits for a suggestion, and takes it. */
async function choose(typed, label, screenshot) {
  await page.keyboard.type(typed);
  await page.keyboard.press('Control+Space');
  const suggestion = ui.suggestions().getByText(label, { exact: true });
  await suggestion.waitFor();
  await ui.screenshot(screenshot);
  await suggestion.click();
}

test('Test Connection names the cause of a failure, and else the product', async () => {
  await ui.openFile('sales.load');
  await ui.lens('Test Connection').click();
  await page.locator('.notification-list-item.expanded', { hasText: 'shop.db' }).waitFor();
  const database = new DatabaseSync(join(project.folder, 'shop.db'));
  database.exec(`create table customers (id integer primary key, name text);
    create table orders (order_id integer primary key, amount decimal(8, 2), updated_at timestamp);
    create view "Open Orders" as select * from orders;
    insert into orders values (1, 9.5, '2024-01-01 10:00:00'), (2, 20, '2024-01-02 10:00:00')`);
  database.close();
  // VS Code shows no more than three notifications in 800 ms, and each test makes two.
  await page.waitForTimeout(1000);
  await ui.command('Loadspec: Test Connection');
  await eventually(ui.notifications).toMatch(/Connected to shop: SQLite [\d.]+, with 2 tables and 1 view\./);
  await eventually(ui.notifications).not.toContain('Connecting');
  await ui.screenshot('test connection');
  await ui.command('Notifications: Clear All Notifications');
});

test("the connection's tables and columns are offered, and described", async () => {
  await ui.goTo(6, 3);
  await page.keyboard.press('Shift+End');
  await choose('from shop.', 'orders', 'database tables');
  await choose('\nkey ', 'order_id', 'database columns');
  await ui.hoverAt(6, 15);
  await ui.hover().getByText('decimal(8, 2)').waitFor();
  await ui.screenshot('database table hover');
  await page.keyboard.press('Escape');
});

test('a snippet starts a load, and its path and sheet are offered', async () => {
  await page.keyboard.press('Control+End');
  await choose('load', 'load replace', 'strategy snippets');
  await page.keyboard.type('regions');
  await page.keyboard.press('Tab');
  await choose('in/', 'regions.xlsx', 'path completion');
  await page.keyboard.press('Escape');
  await page.keyboard.press('End');
  await choose(" sheet '", 'Last Year', 'sheet completion');
  await eventually(ui.editorText).toContain("from 'in/regions.xlsx' sheet 'Last Year' strategy replace");
});

test('hovers tell of a keyword, and of the last run', async () => {
  await ui.hoverAt(4, 14);
  await ui.hover().getByText('keys that left the source are deleted').waitFor();
  await ui.screenshot('keyword hover');
  await page.keyboard.press('Escape');
  await ui.command('Loadspec: Run All');
  await eventually(() => page.locator('.statusbar').innerText()).toContain('2 inserted');
  await ui.openFile('sales.load');
  await ui.hoverAt(3, 8);
  await ui.hover().getByText('2 read, 2 inserted').waitFor();
  await ui.screenshot('last run hover');
  await page.keyboard.press('Escape');
});

test("the picture has the database's table and the published file", async () => {
  await ui.command('Loadspec: Show Picture of Spec');
  const picture = await webviewOf('picture');
  await picture.getByText('2 rows').first().waitFor();
  expect(await picture.locator('.database, .target').allTextContents()).toEqual(['out/orders.parquet', 'shop.orders']);
  await ui.screenshot('picture with a database');
});

test('a spec is drafted from the database file', async () => {
  await ui.command('View: Close All Editors');
  await ui.command('View: Show Explorer');
  await ui.row('shop.db').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'New Load Spec from File' }).click({ delay: 200 });
  await eventually(ui.editorText).toContain('from shop.orders strategy mirror key order_id date updated_at');
  await ui.screenshot('database draft');
});
