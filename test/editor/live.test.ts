// What the packaged extension knows of the data while a spec is typed. The steps build on one another.
import { expect, test } from 'vitest';
import { webviewOf } from './grid';
import { openEditorOn, packageExtension, page, project, ui } from './installed';
import { eventually } from './workbench';

const HOSTILE = '<b>*north*</b>';
const SPEC = `load orders {
  from 'in/orders.csv'
  strategy upsert
  key order_id
  column placed date
  column amount decimal(8, 2)
  trap negative when amount < 0
  warn large when amount > 90
}
`;

function ordersOf(count) {
  const lines = Array.from({ length: count }, (_, index) => {
    const amount = index === 7 ? 'n/a' : index % 50 === 3 ? -index : index % 97;
    return `${index + 1},0${1 + (index % 9)}/03/2024,${['south', 'south', '', HOSTILE][index % 4]},${amount}\n`;
  });
  return `Order ID,Placed,Region,Amount\n${lines.join('')}`;
}

packageExtension();
openEditorOn({ 'in/orders.csv': ordersOf(600), 'orders.load': SPEC });

const word = (text) => page.locator('.editor-instance .view-line span span', { hasText: text }).first();

test('a quick fix settles an ambiguous date', async () => {
  await ui.openFile('orders.load');
  await eventually(ui.editorText).toContain('traps 12 of 600 sampled');
  await ui.goTo(5, 12);
  await page.keyboard.press('Control+.');
  await page.locator('.action-widget').getByText('Day first').waitFor();
  await ui.screenshot('live quick fix');
  await page.keyboard.press('Enter');
  await eventually(ui.editorText).toContain("column placed date format '%d/%m/%Y'");
});

test('a hint follows typing and the file', async () => {
  await ui.goTo(7, 32);
  await page.keyboard.type(' - 500');
  await eventually(ui.editorText).toContain('traps 2 of 600 sampled');
  project.write('in/orders.csv', ordersOf(1000));
  await eventually(ui.editorText).toContain('traps 10 of 1,000 sampled');
});

test('a hint shows its rows, and leads to the line of each', async () => {
  await word(/^traps/).hover();
  await ui.hover().getByText('-503.00').hover();
  await ui.screenshot('live hint');
  await ui.hover().getByText('in/orders.csv:505').click();
  await eventually(ui.activeTab).toBe('orders.csv');
  await eventually(ui.cursor).toContain('Ln 505');
  await ui.openFile('orders.load');
});

test("a column's values are offered, and shown as text", async () => {
  await ui.goTo(8, 30);
  await page.keyboard.type(' and regi', { delay: 100 });
  await ui.awaitSuggestion(ui.suggestions().getByText('text: south'));
  await ui.screenshot('live columns');
  await page.keyboard.type('on = ');
  await page.keyboard.press('Control+Space');
  await ui.suggestions().getByText(`'${HOSTILE}'`).waitFor();
  await ui.screenshot('live values');
  await page.keyboard.press('Enter');
  await eventually(ui.editorText).toContain("region = 'south'");
  await ui.hoverAt(8, 37);
  await ui.hover().getByText('25% empty').waitFor();
  expect(await ui.hover().innerText()).toContain(HOSTILE);
  await ui.screenshot('live hover');
  await page.keyboard.press('Escape');
});

test('a type error is underlined where it is', async () => {
  await ui.goTo(8, 51);
  await page.keyboard.type(' and year(amount) > 1');
  // A hover does not follow the diagnostics, and the first are of the half-typed line.
  await eventually(async () => {
    await ui.hoverAt(8, 58);
    return ui.hover().innerText();
  }).toContain('This cannot be evaluated');
  expect(await ui.squiggles()).toBe(1);
  await ui.screenshot('live type error');
  await page.keyboard.press('Escape');
  await ui.goTo(8, 51);
  for (const key of ['Shift+End', 'Delete']) await page.keyboard.press(key);
  await eventually(ui.squiggles).toBe(0);
});

test('a click on a hint previews the trapped rows', async () => {
  // The key has the hint drawn again as a link, so the mouse goes by its place.
  const { x, y, height } = await word(/^traps/).boundingBox();
  await page.keyboard.down('Control');
  await page.mouse.move(x + 20, y + height / 2, { steps: 5 });
  await page.mouse.click(x + 20, y + height / 2, { delay: 200 });
  await page.keyboard.up('Control');
  await (await webviewOf('preview')).getByText('-503').first().waitFor();
});
