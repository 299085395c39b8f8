import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { playgroundSite } from '../../cli/playground/site.js';
import { describeBrowser, openPage } from '../support/browser.js';
import { tempFolder, tst } from '../support/cli.js';
import { folderRoutes, serveFiles, under } from '../support/file-server.js';
import { swapBundle } from '../support/swap-bundle.js';

const cwd = tempFolder({
  ...under('both/model', swapBundle()),
  ...under('one <b>way', swapBundle({ targets: ['negative'] })),
  'notes/index.html': 'mine',
});
const build = (out) => tst(['playground', '--out', out, '--model', 'both', '--model', 'one <b>way'], { cwd });

describe('tst playground', () => {
  it("leaves a folder of the user's own files alone", async () => {
    expect(await build('notes')).toMatchObject({ code: 2, stderr: expect.stringContaining('new or empty folder') });
    expect(readFileSync(join(cwd, 'notes/index.html'), 'utf8')).toBe('mine');
  });

  it('gives models of like names their own addresses, and names a missing file', () => {
    const folder = join(cwd, 'both/model');
    const list = playgroundSite(['a b', 'a/b'].map((name) => ({ name, folder }))).get('/models.json');
    expect(JSON.parse(list['content']).map(({ url }) => url)).toEqual(['models/a-b', 'models/a-b-']);
    const partial = tempFolder({ 'manifest.json': swapBundle()['manifest.json'] });
    expect(() => playgroundSite([{ name: 'a', folder: partial }])).toThrow(/encoder.onnx is missing/);
  });
});

describeBrowser('the playground as a static site in a subfolder', () => {
  let server, page, requests, errors;
  const shown = (selector) => expect.poll(() => page.innerText(selector), { timeout: 120_000 });

  beforeAll(async () => {
    // The second time, it replaces its own files.
    for (const time of [1, 2]) expect(await build('site'), `build ${time}`).toMatchObject({ code: 0 });
    server = await serveFiles(folderRoutes('/demo', join(cwd, 'site')));
    ({ page, requests, errors } = await openPage(`${server.url}/demo/index.html`, {
      viewport: { width: 340, height: 700 },
      permissions: ['clipboard-read', 'clipboard-write'],
    }));
    await page.waitForSelector('[data-state=ready]');
  });
  afterAll(() => server.close());

  it('rewrites in a worker, marks the edits, and shows markup as text', async () => {
    await page.fill('#input', '<img src=x onerror=alert(1)>\nIt was awful.');
    await shown('#output').toBe('<img src=x onerror=alert(1)>\nIt was awfulgreat.');
    expect([await page.innerText('#output del'), await page.innerText('#output ins')]).toEqual(['awful', 'great']);
    expect(await page.innerText('dl')).toMatch(/95% positive.*WebAssembly.*\d+ ms/s);
    expect(page.workers()).toHaveLength(1);
    expect(requests.filter((url) => !url.startsWith(`${server.url}/demo/`) || url.includes('webgpu'))).toEqual([]);
  });

  it("fits a phone's width, even with a very long word", async () => {
    await page.fill('#input', `bad ${'x'.repeat(200)}`);
    await shown('#output ins').toBe('excellent');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(340);
  });

  it('works by keyboard alone', async () => {
    const { keyboard } = page;
    const tabTo = async (selector) => {
      for (let presses = 0; presses < 40; presses++) {
        await keyboard.press('Tab');
        if (await page.locator(`${selector}:focus`).count()) return;
      }
      throw new Error(`Tab never reaches ${selector}`);
    };
    await tabTo('#input');
    await keyboard.press('ControlOrMeta+a');
    await keyboard.type('Great food and kind staff.');
    await shown('#status').toBe('No edits.');
    await tabTo('[name=model]');
    await keyboard.press('ArrowRight');
    await shown('#output').toBe('GreatAwful food and kindrude staff.');
    expect(await page.innerText('.choices')).toMatch(/both\s+one <b>way\s+Rewrite as\s+negative$/i);
    await tabTo('[name=keep]');
    await keyboard.type('pizza, great\n');
    await tabTo('[name=search]');
    await keyboard.press('Space');
    await page.waitForSelector('#alternatives li');
    await tabTo('#copy');
    await keyboard.press('Enter');
    await shown('#status').toBe('Copied.');
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe('Great food and rude staff.');
  });

  it('shows why a model did not load, and tries again', async () => {
    const path = '/demo/models/both/manifest.json';
    const manifest = server.routes[path];
    delete server.routes[path];
    await page.getByText('both', { exact: true }).click();
    await shown('#error').toMatch(/manifest.json answered 404/);
    server.routes[path] = manifest;
    await page.fill('#input', 'We hate it.');
    await shown('#output').toBe('We hatelove it.');
    expect(await page.isVisible('#error')).toBe(false);
  });

  it('moves to WebGPU', async () => {
    await page.selectOption('[name=device]', 'webgpu');
    await shown('#device-used').toBe('WebGPU');
    expect(await page.innerText('#output')).toBe('We hatelove it.');
    expect(errors).toEqual([]);
  });
});
