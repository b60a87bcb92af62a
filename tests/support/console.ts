import axe, { type AxeResults } from 'axe-core';
import { chromium, type Locator, type Page } from 'playwright';
import { assert, onTestFinished, vi, type TestContext } from 'vitest';
import type { TestCluster } from './cluster.ts';
import { needProgram } from './programs.ts';
import { password } from './users.ts';

/** The fields whose texts may have any length. */
const freeText: unknown[] = ['commandLine', 'description', 'message', 'reason', 'problem'];

/** The console as a user sees it, in a browser or in the window. */
export class ConsolePage {
  readonly page: Page;

  /** An uncaught error or a breach of the content security policy fails the test. */
  constructor(page: Page) {
    this.page = page;
    page.setDefaultTimeout(60_000);
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
    onTestFinished(() => assert.deepEqual(faults, []));
  }

  /** The topmost one. */
  get dialog(): Locator {
    return this.page.getByRole('dialog').last();
  }

  get detail(): Locator {
    return this.page.getByRole('region', { name: 'Detail pane' });
  }

  row(list: string, text: string | RegExp): Locator {
    return this.page.getByRole('grid', { name: list }).locator('[role=row][data-id]').filter({ hasText: text });
  }

  /** The texts of a column, from the top. */
  column(list: string, field: string): Promise<string[]> {
    return this.page.getByRole('grid', { name: list }).locator(`[role=gridcell][data-field=${field}]`).allInnerTexts();
  }

  async goTo(area: string, treeItem?: string): Promise<void> {
    const pane = this.page.getByRole('navigation');
    await pane.getByRole('button', { name: area }).click();
    if (treeItem) await pane.getByRole('tree').getByText(treeItem, { exact: true }).first().click();
  }

  async act(action: string): Promise<void> {
    await this.page.getByRole('complementary').getByRole('button', { name: action }).click();
  }

  /** A button of the topmost dialog. */
  async press(button: string): Promise<void> {
    await this.dialog.getByRole('button', { name: button, exact: true }).click();
  }

  /** On the sign-in page of the head's TLS port, with the password that test users have. */
  async signIn(name: string): Promise<void> {
    await this.page.getByLabel('User name').fill(name);
    await this.page.getByLabel('Password').fill(password);
    await this.page.keyboard.press('Enter');
    await this.page.getByRole('navigation').waitFor();
  }

  /** A tab of the topmost dialog. A dialog's code loads late, and until then a tab of the view could be mistaken for it. */
  async openTab(name: string): Promise<void> {
    await this.dialog.getByRole('tab', { name, exact: true }).click();
  }

  async openTabOfView(name: string): Promise<void> {
    await this.page.getByRole('main').getByRole('tab', { name, exact: true }).click();
  }

  async choose(list: string, option: string): Promise<void> {
    await this.page.getByRole('combobox', { name: list, exact: true }).click();
    await this.page.getByRole('option', { name: option, exact: true }).click();
  }

  /** The list has rows, does not scroll sideways, and cuts no heading, nor any cell but those of free text. */
  async expectFit(list: string): Promise<void> {
    const grid = this.page.getByRole('grid', { name: list, exact: true });
    await grid.locator('[role=row][data-id]').first().waitFor();
    const cut = (): Promise<(string | null)[]> =>
      grid.evaluate((whole, free) => {
        const edge = whole.getBoundingClientRect().right + 1;
        return [...whole.querySelectorAll('.MuiDataGrid-columnHeaderTitle, [role=columnheader], [role=gridcell]')]
          .filter((each) => {
            const mayBeCut = each.role === 'columnheader' || free.includes(each.getAttribute('data-field'));
            return each.getBoundingClientRect().right > edge || (!mayBeCut && each.scrollWidth > each.clientWidth);
          })
          .map((each) => each.textContent);
      }, freeText);
    await vi.waitFor(async () => assert.deepEqual(await cut(), [], list), { timeout: 60_000 });
  }

  async expectAccessible(): Promise<void> {
    assert.deepEqual(await this.accessibilityFaults(), []);
  }

  /** What axe finds serious or critical on the screen as it is now. */
  async accessibilityFaults(): Promise<string[]> {
    // A button that is fading from disabled to enabled has the contrast of neither.
    await this.page.addStyleTag({ content: '* { transition: none !important }' });
    const { violations } = await this.page.evaluate<AxeResults>(`${axe.source}; axe.run()`);
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  }
}

/** Opens the cluster's console in a browser that is closed when the test ends. */
export async function aBrowserConsole(
  context: TestContext,
  cluster: TestCluster,
  address?: string,
): Promise<ConsolePage> {
  const browser = await chromium.launch({
    executablePath: needProgram(context, 'chromium', 'chromium-browser', 'google-chrome'),
  });
  onTestFinished(() => browser.close());
  const ui = new ConsolePage(
    await browser.newPage({ viewport: { width: 1360, height: 860 }, ignoreHTTPSErrors: true }),
  );
  await ui.page.goto(address ?? (await cluster.api('session.consoleAddress', {})));
  return ui;
}
