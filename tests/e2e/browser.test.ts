// What only a browser shows: which files a page downloads, its cache, and the choice of a device.
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { describeBrowser, openPage } from '../support/browser.js';
import { serveFiles, under } from '../support/file-server.js';
import { swapBundle } from '../support/swap-bundle.js';
import { webApp } from '../support/web-app.js';

const APP = `
  import { loadModel } from './runtime/src/browser.ts';
  window.loadModel = loadModel;
  window.attempt = async (source, options) => {
    try {
      const model = await loadModel(source, options);
      const { text } = await model.transfer('It was awful.', { to: 'positive' });
      await model.dispose();
      return { text, device: model.device, fallbacks: model.fallbacks };
    } catch ({ code, message }) {
      return { code, message };
    }
  };`;
const text = 'It was great.';

describeBrowser('the runtime in a page', () => {
  let server, page, requests;
  const open = async () => ({ page, requests } = await openPage(`${server.url}/index.html`));
  const attempt = (options = {}, source = 'model') =>
    page.evaluate(`attempt(${JSON.stringify(source)}, ${JSON.stringify(options)})`);
  const paths = (pattern) => requests.splice(0).filter((url) => pattern.test(url));

  beforeAll(async () => void (server = await serveFiles({ ...webApp(APP), ...under('/model', swapBundle()) })));
  afterEach(() => page.context().close());
  afterAll(() => server.close());

  it('passes over a software GPU, and downloads nothing of WebGPU and nothing from elsewhere', async () => {
    await open();
    const fallbacks = [{ device: 'webgpu', reason: expect.stringContaining('software') }];
    expect(await attempt()).toEqual({ text, device: 'wasm', fallbacks });
    expect(requests.filter((url) => !url.startsWith(server.url))).toEqual([]);
    expect(paths(/\.wasm$|webgpu/)).toEqual([`${server.url}/ort-wasm-simd-threaded.wasm`]);

    await page.evaluate('delete Navigator.prototype.gpu');
    expect(await attempt({ device: 'webgpu' })).toEqual({
      code: 'device',
      message: expect.stringMatching(/offers no WebGPU.*or the device "wasm"/),
    });
    expect((await attempt({ device: 'cuda' })).message).toMatch(/only in Node/);
  });

  it('takes a hardware GPU, and survives overlapping, aborted and failed calls on it', async () => {
    await open();
    await page.evaluate("Object.defineProperty(GPUAdapterInfo.prototype, 'isFallbackAdapter', { value: false }), 0");
    const outcomes = await page.evaluate(`(async () => {
      const [model, other] = await Promise.all([loadModel('model'), loadModel('model')]);
      const controller = new AbortController();
      const calls = Promise.allSettled([
        model.transfer(Array(2000).fill('The staff were rude.'), { to: 'positive', signal: controller.signal }),
        model.transfer('bad', { to: 'none' }),
        model.transfer('It was awful. We hate the food.', { to: 'positive', beam: 3 }),
        other.transfer('great', { to: 'negative' }),
      ]);
      setTimeout(() => controller.abort(), 100);
      return [model.device, ...(await calls).map(({ value, reason }) => value?.text ?? reason.name)];
    })()`);
    expect(outcomes).toEqual(['webgpu', 'AbortError', 'TstError', 'It was great. We love the food.', 'awful']);
  });

  it('keeps a bundle in the cache, works from it offline, and fetches only what has changed', async () => {
    await open();
    const options = { device: 'wasm' };
    const files = swapBundle();
    Object.assign(server.routes, under('/kept', files));
    const fetched = async (more = {}) => {
      expect(await attempt({ ...options, ...more }, 'kept')).toMatchObject({ text });
      return paths(/\/kept\//).map((url) => url.split('/').at(-1));
    };
    expect(await fetched()).toHaveLength(Object.keys(files).length);
    expect(await fetched()).toEqual(['manifest.json']);
    expect(await fetched({ cache: false })).toHaveLength(Object.keys(files).length);

    const vocabulary = Buffer.from(`${files['vocabulary.json']}\n`);
    Object.assign(server.routes, under('/kept', swapBundle({}, { 'vocabulary.json': vocabulary })));
    expect(await fetched()).toEqual(['manifest.json', 'vocabulary.json']);

    await page.context().setOffline(true);
    expect(await fetched()).toEqual(['manifest.json']);
    expect(await attempt(options)).toMatchObject({ code: 'network' });
  });

  it("names the fix when ONNX Runtime's file is not served, and takes it from `wasmPaths`", async () => {
    const wasm = '/ort-wasm-simd-threaded.wasm';
    const bytes = server.routes[wasm];
    Object.assign(server.routes, { [wasm]: '<!doctype html>', [`/static${wasm}`]: bytes });
    try {
      await open();
      expect(await attempt({ device: 'wasm' })).toEqual({
        code: 'device',
        message: expect.stringMatching(/wasmPaths/),
      });
      for (const wasmPaths of ['/static/', 'static', { wasm: `/static${wasm}` }]) {
        await page.reload();
        expect(await attempt({ device: 'wasm', wasmPaths })).toMatchObject({ text });
      }
    } finally {
      server.routes[wasm] = bytes;
    }
  });
});
