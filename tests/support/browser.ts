import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { afterAll, describe, it } from 'vitest';
import { executablePath } from './chromium.js';

/** A suite that needs a browser. With none, it is skipped with a message, but fails under CI or TST_REQUIRE. */
export function describeBrowser(name: string, suite: () => void): void {
  const absent = 'No browser was found. Install Chromium or Chrome, or set TST_CHROMIUM to its path.';
  describe(name, () => {
    if (executablePath) return suite();
    it('needs a browser', (context) => {
      if (process.env.CI || process.env.TST_REQUIRE) throw new Error(absent);
      console.warn(`Skipping "${name}". ${absent}`);
      context.skip(absent);
    });
  });
}

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** A page with empty storage. `requests` and `errors` gather what it and its workers fetch, and what it throws. */
export async function openPage(url: string, options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({
    executablePath,
    args: [
      // A software adapter, so that WebGPU runs on any machine.
      '--enable-unsafe-webgpu',
      '--use-webgpu-adapter=swiftshader',
      // Without bounds checks in the shaders, it compiles them in under half the time.
      '--enable-dawn-features=disable_robustness',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  const context = await (await browser).newContext(options);
  context.setDefaultTimeout(120_000);
  const [requests, errors]: string[][] = [[], []];
  context.on('request', (request) => /^https?:/.test(request.url()) && requests.push(request.url()));
  const page = await context.newPage();
  page.on('pageerror', (error) => errors.push(error.message));
  await page.goto(url);
  return { page, requests, errors };
}
