import { expect } from 'vitest';

export const eventually = (probe) => expect.poll(probe, { timeout: 30_000 });

/** What a user does and sees in the editor's window. */
export function workbenchOf(page) {
  const rows = page.locator('.sidebar .monaco-list-row');
  const row = (label) => rows.filter({ has: page.locator('.label-name').getByText(label, { exact: true }) }).first();
  const plain = (text) => text.replace(/\s+/g, ' ').trim();

  async function quickInput(text, label) {
    // Keys that are pressed while the window is still starting get lost.
    await eventually(async () => {
      await page.keyboard.press('F1');
      return page.locator('.quick-input-box input').isVisible();
    }).toBe(true);
    await page.locator('.quick-input-box input').fill(text);
    await page.locator('.quick-input-list .monaco-list-row').filter({ hasText: label }).first().click();
  }

  async function goTo(line, column) {
    await page.keyboard.press('Control+g');
    await page.keyboard.type(`${line}:${column}`);
    await page.keyboard.press('Enter');
  }

  return {
    row,
    goTo,
    async hoverAt(line, column) {
      await goTo(line, column);
      await quickInput('>Show or Focus Hover', 'Show or Focus Hover');
    },
    hover: () => page.locator('.monaco-hover:visible'),
    suggestions: () => page.locator('.suggest-widget.visible'),
    /** On a busy machine the editor may drop a list that comes while keys are still being typed, so it is asked for again. */
    awaitSuggestion: (suggestion) =>
      suggestion.waitFor({ timeout: 5000 }).catch(async () => {
        await page.keyboard.press('Control+Space');
        await suggestion.waitFor();
      }),
    command: (title) => quickInput(`>${title}`, title),
    lens: (title) => page.locator('.codelens-decoration a').getByText(title, { exact: true }).first(),
    pick: (label) => page.locator('.quick-input-list .label-name').getByText(label, { exact: true }).first().click(),
    /** In a modal dialog. */
    answer: (question, button) =>
      page
        .locator('.monaco-dialog-box', { hasText: question })
        .getByRole('button', { name: button, exact: true })
        .click(),
    async chooseTheme(name) {
      await quickInput('>Preferences: Color Theme', 'Preferences: Color Theme');
      await page.getByPlaceholder('Select Color Theme').fill(name);
      await page.locator('.quick-input-list .monaco-list-row.focused', { hasText: name }).waitFor();
      await page.keyboard.press('Enter');
    },
    badge: () => page.locator('.activitybar .badge[aria-label^="Loadspec"]').innerText(),
    async openFile(name) {
      await quickInput(name, name);
      await page.locator('.tab.active', { hasText: name }).waitFor();
      await page.locator('.editor-instance .view-line').first().click();
    },
    async revert() {
      await quickInput('>File: Revert File', 'File: Revert File');
      await page.locator('.tab.active:not(.dirty)').waitFor();
    },
    async showView() {
      await page.locator('.activitybar [aria-label^="Loadspec"]').first().click();
      await page.locator('.sidebar .title-label', { hasText: 'Loadspec' }).waitFor();
    },
    async widenSideBar() {
      const { x, width } = await page.locator('.part.sidebar').boundingBox();
      await page.mouse.move(x + width, 400);
      await page.mouse.down();
      await page.mouse.move(x + width + 140, 400);
      await page.mouse.up();
    },
    async expand(label) {
      if ((await row(label).getAttribute('aria-expanded')) === 'false')
        await row(label).locator('.monaco-tl-twistie').click();
    },
    /** The lines of the view, from top to bottom. */
    tree: async () => {
      const lines = await rows.evaluateAll((all) =>
        all
          .sort((a, b) => a.dataset.index - b.dataset.index)
          .map((each) =>
            ['.label-name', '.label-description'].map((part) => each.querySelector(part)?.textContent ?? '').join(' '),
          ),
      );
      return lines.map(plain);
    },
    activeTab: () => page.locator('.tab.active .label-name').innerText(),
    cursor: () => page.locator('[id="status.editor.selection"]').innerText(),
    editorText: async () => plain(await page.locator('.editor-instance .view-lines').innerText()),
    notifications: async () => plain((await page.locator('.notification-list-item').allInnerTexts()).join(' ')),
    squiggles: () => page.locator('.editor-instance .squiggly-error').count(),
    async screenshot(name, size?) {
      const usual = page.viewportSize();
      if (size) await page.setViewportSize(size).then(() => page.waitForTimeout(500));
      await page.screenshot({ path: `out/screenshots/${name}.png`, animations: 'disabled' });
      if (size) await page.setViewportSize(usual);
    },
  };
}
