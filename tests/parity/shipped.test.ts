// The shipped int8 bundles, through the public API, in a page and in Node.
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { loadModel } from '../../runtime/src/node.js';
import { CASES } from '../regression/sentences.js';
import { describeBrowser } from '../support/browser.js';
import { openParityPage } from './open.js';

const MODELS = fileURLToPath(new URL('../../assets/models/', import.meta.url));

describeBrowser('the shipped models in Chromium', () => {
  let server, page;
  beforeAll(async () => {
    ({ server, page } = await openParityPage(MODELS));
  });
  afterAll(() => server.close());

  // The software GPU is slow at this size, so it gets one short case.
  const onWebgpu = { ...CASES[0], texts: CASES[0].texts.slice(0, 2), device: 'webgpu' };
  it.each([...CASES.map((each) => ({ ...each, device: 'wasm' })), onWebgpu])(
    '$name to $to on $device writes what Node writes',
    async ({ name, to, texts, device }) => {
      const model = await loadModel(MODELS + name, { device: 'cpu', threads: 1 });
      const expected = await model.transfer(texts, { to });
      await model.dispose();
      const task = { url: name, device, texts, options: { to } };
      expect(await page.evaluate(`transferHere(${JSON.stringify(task)})`)).toEqual({
        device,
        results: expected.map((result) => ({ ...result, confidence: expect.closeTo(result.confidence, 3) })),
      });
    },
  );
});
