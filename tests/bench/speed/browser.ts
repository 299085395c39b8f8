import { chromium } from 'playwright-core';
import { executablePath } from '../../support/chromium.js';
import { folderRoutes, serveFiles } from '../../support/file-server.js';
import { webApp } from '../../support/web-app.js';
import { latencies, median, printTable, shown } from './figures.js';
import type { Setting } from './setting.js';

/** These give the page a fine clock, and let it ask for its memory. */
const ISOLATED = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };

/** Runs in the page. */
async function measure({ many, few, to, rounds }) {
  const timed = async (work) => {
    const began = performance.now();
    await work();
    return (performance.now() - began) / 1000;
  };
  let model;
  const load = await timed(async () => {
    model = await globalThis.loadModel('model', { device: 'wasm', threads: 1, cache: false });
    await model.transfer(few[0], { to });
  });
  const [bulk, singles] = [[], []];
  for (let round = 0; round <= rounds; round++) {
    const seconds = await timed(() => model.transfer(many, { to }));
    if (round > 0) bulk.push(seconds);
    for (const text of few) singles.push(await timed(() => model.transfer(text, { to })));
  }
  const memory = await performance.measureUserAgentSpecificMemory?.().catch(() => undefined);
  return { load, bulk, singles: singles.slice(few.length), bytes: memory?.bytes };
}

export async function browser({ bundles, texts, to, rounds, size }: Setting): Promise<void> {
  if (!executablePath) return console.log('No browser was found. Install Chromium, or set TST_CHROMIUM to its path.\n');
  const app = webApp("import { loadModel } from './runtime/src/wasm.ts'; globalThis.loadModel = loadModel;");
  const server = await serveFiles({ ...app, ...folderRoutes('/model', bundles.int8) }, ISOLATED);
  const launched = await chromium.launch({
    executablePath,
    args: [
      '--enable-blink-features=ForceEagerMeasureMemory',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  try {
    const page = await launched.newPage();
    await page.goto(`${server.url}/index.html`);
    const [many, few] = [1000, 200].map((count) => texts.slice(0, Math.ceil(count * size)));
    const { load, bulk, singles, bytes } = await page.evaluate(measure, { many, few, to, rounds: Math.min(3, rounds) });
    printTable(
      `Rewriting in Chromium ${parseInt(launched.version())}`,
      ['', 'Bulk, sentences a second', 'One: p50, ms', 'p99, ms', 'Load and first answer, s', 'MB after bulk'],
      [
        [
          'WASM, 1 thread',
          shown(many.length / median(bulk)),
          ...latencies(singles),
          shown(load, 2),
          shown(bytes / 2 ** 20),
        ],
      ],
    );
  } finally {
    await launched.close();
    await server.close();
  }
}
