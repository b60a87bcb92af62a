import type { Locator, Page } from 'playwright';
import { kindOf, reportNames } from '../../core/model/reports.ts';
import { msUntilShown } from './screen-clock.ts';

/** The items of each area's tree. Of those with a `*`, the first row is opened too. */
const places = {
  'Job Management': ['Active*', 'Failed', 'My Jobs', 'Clusrun Commands*'],
  'Node Management': ['Rack1', 'Operations*', 'Nodes*'],
  Diagnostics: ['Test Runs*', 'Results by Node*', 'Tests*'],
  Configuration: [
    'To-do List',
    'Network',
    'Node Templates*',
    'Job Templates*',
    'Resource Pools*',
    'Users*',
    'Tokens*',
    'Cluster Variables',
    'Scheduler Policy',
    'User Limits',
    'Filters',
    'Error Handling',
    'Mail',
    'Retention',
    'Backup',
    'Web Services',
    'General',
    'Slurm Partitions',
  ],
  'Charts and Reports': ['Overview', ...reportNames.map((name) => kindOf(name).title), 'SQL Queries'],
  'Event Viewer': ['Operational', 'Service Logs', 'Setup Logs'],
};
const jobs = ['Long output', 'Many tasks', 'Failed sweep', 'Running sweep', 'Large sweep'];

/** Actions that open a dialog, but not the system's own for a file. */
const opensDialog = /^(?!Import|Export|.*File…).*…$|^View |^Output by/;

/** Opens every screen, tab and dialog of a cluster that `liveIn` has filled, and changes nothing. */
export class Tour {
  readonly #page: Page;
  readonly #onShown: (screen: string, ms: number) => unknown;
  readonly #opened = new Set<string>();

  constructor(page: Page, onShown: (screen: string, ms: number) => unknown) {
    this.#page = page;
    this.#onShown = onShown;
  }

  async area(area: keyof typeof places): Promise<void> {
    await this.#click(area, this.#page.locator('nav button', { hasText: area }));
    await this.#actions(area);
    for (const place of places[area]) {
      const item = place.replace('*', '');
      await this.#click(item, this.#page.locator(`[role=tree] :text-is("${item}")`).first());
      if (item !== place) await this.#row(`${item} > first row`);
      await this.#actions(item);
    }
    if (area === 'Node Management') await this.#click('Heat Map', this.#page.locator('[role=tab]:text-is("Heat Map")'));
  }

  async job(name: string): Promise<void> {
    await this.#page.keyboard.press('Control+k');
    await this.#shown('Search');
    await this.#page.keyboard.insertText(name);
    await this.#click(name, this.#page.locator('#hits [role=option]', { hasText: name }));
    await this.#tabs(name, this.#dialog);
    await this.#dialog.locator('[role=tab]:text-is("Tasks")').click();
    await this.#dialog.locator('[role=row][data-id] [data-field=name]').first().dblclick();
    await this.#shown(`${name} > first task`);
    await this.#tabs(`${name} > first task`, this.#dialog);
    await this.#close();
    await this.#click(`${name} > Copy Job…`, this.#dialog.locator('button', { hasText: 'Copy Job…' }));
    await this.#click(`${name} > Copy Job… > Edit Tasks`, this.#dialog.locator('[role=tab]:text-is("Edit Tasks")'));
    await this.#close();
    await this.#close();
  }

  async all(): Promise<void> {
    for (const name of jobs) await this.job(name);
    for (const area of Object.keys(places)) await this.area(area as keyof typeof places);
  }

  get #dialog(): Locator {
    return this.#page.locator('[role=dialog]').last();
  }

  async #shown(screen: string): Promise<void> {
    await this.#onShown(screen, await msUntilShown(this.#page));
  }

  async #click(screen: string, target: Locator): Promise<void> {
    await target.click();
    await this.#shown(screen);
  }

  #close(): Promise<void> {
    return this.#dialog.locator('[aria-label=Close]').click();
  }

  async #tabs(screen: string, within: Locator): Promise<void> {
    const tabs = within.locator('[role=tab]');
    for (const [index, name] of (await tabs.allInnerTexts()).entries())
      if (index > 0) await this.#click(`${screen} > ${name}`, tabs.nth(index));
  }

  async #row(screen: string): Promise<void> {
    await this.#click(screen, this.#page.locator('[role=row][data-id] [aria-colindex="2"]').first());
    await this.#tabs(screen, this.#page.locator('[aria-label="Detail pane"]'));
  }

  /** Each action once, where it is first offered. */
  async #actions(screen: string): Promise<void> {
    const buttons = this.#page.locator('aside button:enabled');
    for (const [index, label] of (await buttons.allInnerTexts()).entries()) {
      if (!opensDialog.test(label) || this.#opened.has(label)) continue;
      this.#opened.add(label);
      await this.#click(`${screen} > ${label}`, buttons.nth(index));
      if (label.startsWith('New ')) await this.#tabs(`${screen} > ${label}`, this.#dialog);
      await this.#close();
    }
  }
}
