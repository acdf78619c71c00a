// Drives the HTML report in Chromium. With SCREENSHOTS set to a folder, it also saves pictures there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

import markdownIt from 'markdown-it';
import { chromium } from 'playwright-core';

import { bad, generated, hostile } from './runs.js';

const { MCPASSAY = 'mcpassay', CHROMIUM, SCREENSHOTS } = process.env;
const ROWS = '[data-status]:not([hidden])';

const scratch = mkdtempSync(join(tmpdir(), 'mcpassay-browser-'));
const browser = await chromium.launch({ executablePath: CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * Merges runs with `mcpassay report --out`, and gives the folder.
 * @param {import('./runs.js').Report[]} runs
 */
function render(...runs) {
  const folder = mkdtempSync(join(scratch, 'run-'));
  runs.forEach((run, index) => writeFileSync(join(folder, `${index}.json`), JSON.stringify(run)));
  const files = runs.map((_, index) => `${index}.json`);
  const { status, stderr } = spawnSync(MCPASSAY, ['report', ...files, '--out', '.', '--format', 'badge'], { cwd: folder });
  assert.ok(status === 0 || status === 1, String(stderr));
  return folder;
}

/**
 * Opens a report offline. The test fails if the page logs an error, opens a dialog or asks for another file.
 * @param {import('node:test').TestContext} t
 * @param {string} folder
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
async function open(t, folder, options) {
  const page = await browser.newPage({ offline: true, ...options });
  const url = pathToFileURL(join(folder, 'report.html')).href;
  /** @type {string[]} */
  const trouble = [];
  page.on('console', (message) => trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('dialog', (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url() === url || trouble.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(url);
  return page;
}

const folders = {
  clean: render(generated({ checks: 60 })),
  bad: render(bad()),
  large: render(generated({ checks: 1000, failEvery: 97 })),
  several: render(...[Infinity, 13, 29].map((failEvery, n) => generated({ checks: 60, failEvery, name: `sdk-${n}` }))),
  hostile: render(hostile()),
};

for (const [name, folder] of Object.entries(folders)) {
  test(`the page opens on its verdict and fits every screen: ${name}`, async (t) => {
    const page = await open(t, folder);
    assert.match(await page.locator('h1').innerText(), name === 'clean' ? /^Passed/ : /^Failed/);
    if (name !== 'clean') await page.locator('.finding summary').first().click();
    const backgrounds = new Set();
    for (const width of [1280, 375]) {
      for (const colorScheme of /** @type {const} */ (['light', 'dark'])) {
        await page.setViewportSize({ width, height: 800 });
        await page.emulateMedia({ colorScheme });
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
        backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
        if (!SCREENSHOTS) continue;
        await page.evaluate(() => scrollTo(0, 0));
        await page.screenshot({ path: join(SCREENSHOTS, `${name}-${width}-${colorScheme}.png`), fullPage: true });
      }
    }
    assert.equal(backgrounds.size, 2);
  });
}

test('a failure is found and unfolded by keyboard alone', async (t) => {
  const page = await open(t, folders.bad, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.keyboard.press('/');
  await page.keyboard.type('OSLO mcp-name');
  assert.equal(await page.locator(ROWS).count(), 1);
  for (let control = 0; control < 5; control++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');

  const finding = page.locator('.finding[open]');
  assert.match(await finding.locator('blockquote a').getAttribute('href') ?? '', /^https:\/\/modelcontextprotocol\.io\//);
  assert.deepEqual(await finding.locator('.diff .changed').first().locator('td').allInnerTexts(), ['400 Bad Request', '200 OK']);
  await finding.getByRole('button', { name: 'Copy' }).press('Enter');
  await finding.getByRole('button', { name: 'Copied' }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), bad().results[0].reproduce);
});

test('cells, counts and menus filter 5,000 results', async (t) => {
  const page = await open(t, folders.large);
  assert.equal(await page.locator(ROWS).count(), 1000);
  await page.locator('.grid [data-set-topic=icons]').first().click();
  assert.equal(await page.locator('[data-status]:visible').count(), 100);
  await page.getByLabel('Status').selectOption('pass');
  assert.equal(await page.locator('output').innerText(), '99 of 1000 shown');
  await page.locator('.figures .must').click();
  assert.deepEqual(await page.locator(`${ROWS} .tag`).allTextContents(), ['must', 'must', 'must']);
  await page.getByRole('button', { name: 'Clear' }).click();
  assert.equal(await page.locator(ROWS).count(), 1000);
});

test('several targets are compared, and a cell picks one', async (t) => {
  const page = await open(t, folders.several);
  assert.deepEqual(await page.locator('.grid').first().locator('thead th').allInnerTexts(), ['sdk-0', 'sdk-1', 'sdk-2']);
  await page.locator('[data-set-check="era/check-12"][data-set-target=sdk-1]').click();
  assert.deepEqual(await page.locator(`${ROWS} .tag`).allTextContents(), ['must']);
});

test('without scripts, findings unfold and what was blocked says why', async (t) => {
  const page = await open(t, folders.bad, { javaScriptEnabled: false });
  await page.locator('.finding summary').first().click();
  assert.ok(await page.locator('.diff').first().isVisible());
  assert.match(await page.locator('#blocked').innerText(), /--allow-tool would unblock/);
  assert.match(await page.locator('#coverage').innerText(), /1 met, 2 broken, 0 undecided, of 8/);
});

test('hostile text is only text to an HTML, Markdown or XML parser', async (t) => {
  const page = await open(t, folders.hostile);
  /** @param {string} name */
  const read = (name) => readFileSync(join(folders.hostile, name), 'utf8');
  /** @type {[string, DOMParserSupportedType][]} */
  const documents = [
    [read('report.html').replace(/<script>"use strict";[^]*<\/script>/, '').replace(/<style>[^]*?<\/style>/, ''), 'text/html'],
    [markdownIt({ html: true }).render(read('report.md')), 'text/html'],
    [read('junit.xml'), 'text/xml'],
  ];
  for (const source of documents) {
    const { injected, text } = await page.evaluate(([markup, type]) => {
      const root = new DOMParser().parseFromString(markup, type).documentElement;
      const suspects = [...root.querySelectorAll('script, img, a, [onfocus], [onerror], parsererror, strong')];
      const injected = suspects.filter((element) => element.localName !== 'strong' || element.textContent === 'b');
      return { injected: injected.map((element) => element.outerHTML), text: root.textContent ?? '' };
    }, source);
    assert.deepEqual(injected, []);
    assert.ok(text.includes('<script>alert(1)</script><img src=x onerror=alert(1)> ]]>'));
    assert.ok(text.includes('``` `x` | **b** [link](javascript:alert(1))'));
  }
});
