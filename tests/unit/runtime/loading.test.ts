import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { place } from '../../../runtime/src/devices/choose.js';
import { nodeDevices } from '../../../runtime/src/devices/node.js';
import { readBundle } from '../../../runtime/src/load/bundle.js';
import { nodeFiles } from '../../../runtime/src/load/node-files.js';
import { loadModel, TstError } from '../../../runtime/src/node.js';
import { tempFolder } from '../../support/cli.js';
import { serveFiles, under } from '../../support/file-server.js';
import { swapBundle } from '../../support/swap-bundle.js';

const files = swapBundle();
const encoder = files['encoder.onnx'];
const page = '\n<!doctype html><title>App</title>';
let server;
beforeAll(async () => void (server = await serveFiles()));
beforeEach(() => void Object.assign(server.routes, under('/m', files)));
afterAll(() => server.close());

async function works(source, options = {}) {
  const model = await loadModel(source, { threads: 1, ...options });
  expect((await model.transfer('bad', { to: 'positive' })).text).toBe('excellent');
  await model.dispose();
}

async function fails(source, code, message, options = {}) {
  const error = await loadModel(source, options).catch((error) => error);
  expect(error).toBeInstanceOf(TstError);
  expect([error.code, error.message]).toEqual([code, expect.stringMatching(message)]);
}

describe('sources', () => {
  it('takes a folder, its manifest or its file URL, whatever its name holds', async () => {
    const folder = join(tempFolder(under('a b#c%20?é', files)), 'a b#c%20?é');
    for (const source of [folder, `${folder}/`, join(folder, 'manifest.json'), pathToFileURL(folder)])
      await works(source);
  });

  it('takes a URL, and passes its query on to every file', async () => {
    for (const path of ['/m', '/m/', '/m/manifest.json']) await works(server.url + path);
    await works(new URL(`${server.url}/m?token=1`));
    expect(server.requests).toContain('/m/encoder.onnx?token=1');
  });

  it('takes files by name, as bytes or URLs', async () => {
    await works({
      ...files,
      'manifest.json': `data:application/json;base64,${Buffer.from(files['manifest.json']).toString('base64')}`,
      'encoder.onnx': new Uint8Array(encoder).buffer,
      'decoder.onnx': new Blob([files['decoder.onnx']]),
      'words.onnx': new URL(`${server.url}/m/words.onnx`),
    });
  });

  it('takes a manifest that an editor saved with a byte order mark', async () => {
    await works({ ...files, 'manifest.json': Buffer.from(`\ufeff${files['manifest.json']}\r\n`) });
  });

  it("reports progress up to the total, and uses the caller's fetch", async () => {
    const [seen, asked] = [[], []];
    const own = (url, init) => (asked.push(url), fetch(url, init));
    await works(`${server.url}/m`, { onProgress: (progress) => seen.push(progress), fetch: own });
    const total = Object.values(files).reduce((sum, { length }) => sum + length, -files['manifest.json'].length);
    expect(seen.at(-1)).toMatchObject({ loaded: total, total });
    seen.forEach(({ loaded }, at) => expect(loaded).toBeGreaterThan(seen[at - 1]?.loaded ?? 0));
    expect(asked).toHaveLength(Object.keys(files).length);
  });

  it('can be aborted during a download', async () => {
    const controller = new AbortController();
    server.routes['/m/encoder.onnx'] = (response) => response.write('x', () => controller.abort());
    await expect(loadModel(`${server.url}/m`, { signal: controller.signal })).rejects.toMatchObject({
      name: 'AbortError',
    });
  });
});

describe('failures', () => {
  const hangUp = (response) => {
    response.writeHead(200, { 'content-length': encoder.length });
    response.write(encoder.subarray(0, 100), () => response.destroy());
  };
  const endless = (response) => {
    const timer = setInterval(() => response.write(new Uint8Array(1 << 16)));
    response.on('close', () => clearInterval(timer));
  };

  it.each([
    ['a missing manifest', 'manifest.json', undefined, 'not-found', /manifest.json answered 404/],
    ['a missing file', 'words.onnx', undefined, 'not-found', /words.onnx answered 404/],
    ['a failing server', 'words.onnx', (response) => response.writeHead(503).end(), 'network', /answered 503/],
    ['no answer', 'manifest.json', (response) => response.destroy(), 'network', /Could not fetch/],
    ['a page for the manifest', 'manifest.json', page, 'html', /manifest.json is an HTML page/],
    ['a page for a graph', 'encoder.onnx', page, 'html', /encoder.onnx is an HTML page/],
    ['a short file', 'encoder.onnx', encoder.subarray(0, 100), 'truncated', /cut off: it has 100 of/],
    ['a broken connection', 'encoder.onnx', hangUp, 'truncated', /encoder.onnx was cut off/],
    ['a changed file', 'encoder.onnx', Buffer.from(encoder).reverse(), 'corrupt', /checksum/],
    ['an endless file', 'encoder.onnx', endless, 'corrupt', /checksum/],
    ['a Git LFS pointer', 'encoder.onnx', 'version https://git-lfs.github.com/spec/v1', 'corrupt', /git lfs pull/],
    ['a newer format', 'manifest.json', '{"format":7}', 'newer-format', /format 7.*format 1/],
  ])('names %s', async (_, name, route, code, message) => {
    server.routes[`/m/${name}`] = route;
    await fails(`${server.url}/m`, code, message);
  });

  it("names the setting to change when Vite's pre-bundling has broken the address", async () => {
    server.routes['/node_modules/.vite/m/manifest.json'] = page;
    await fails(`${server.url}/node_modules/.vite/m`, 'html', /optimizeDeps.exclude/);
  });

  it('names a missing folder or file, and a source that is none', async () => {
    const rest = Object.fromEntries(Object.entries(files).filter(([name]) => name !== 'words.onnx'));
    await fails(join(tempFolder(), 'sentiment'), 'not-found', /no model at .*sentiment.*@tst\/models/);
    await fails(tempFolder(rest), 'not-found', /words.onnx is missing/);
    await fails(rest, 'not-found', /lack "words.onnx"/);
    for (const source of [undefined, '', 5, {}, encoder]) await fails(source, 'usage', /loadModel takes/);
  });

  it('names a graph or a vocabulary that was wrong when it was hashed', async () => {
    await fails(swapBundle({}, { 'words.onnx': Buffer.from('not a graph') }), 'corrupt', /not valid ONNX/);
    await fails(swapBundle({}, { 'vocabulary.json': Buffer.from('[1]') }), 'corrupt', /list of words/);
  });
});

describe('devices', () => {
  it('refuses one that Node lacks, or that does not exist', async () => {
    await fails(files, 'device', /"webgpu" is not available.*only in browsers/, { device: 'webgpu' });
    await fails(files, 'usage', /"device" must be one of auto, cpu/, { device: 'gpu' });
  });

  it.skipIf(existsSync('/dev/nvidiactl'))('never falls back from one that was named', async () => {
    await fails(files, 'device', /"cuda" did not start \(.+\)\. It needs/s, { device: 'cuda' });
  });

  it('falls back under `auto`, and gives every reason when nothing starts', async () => {
    const bundle = await readBundle(files, nodeFiles, {});
    const broken = (reason) => ({ fix: 'Mend it.', start: () => Promise.reject(new Error(reason)) });
    const drivers = { ...nodeDevices().drivers, cuda: broken('no GPU') };
    const { sessions, ...placed } = await place(bundle, { auto: ['cuda', 'cpu'], drivers }, {});
    await sessions.release();
    expect(placed).toEqual({ device: 'cpu', fallbacks: [{ device: 'cuda', reason: 'no GPU' }] });
    await expect(
      place(bundle, { auto: ['cuda', 'cpu'], drivers: { ...drivers, cpu: broken('no binary') } }, {}),
    ).rejects.toThrow(/"cuda".*no GPU.*\n.*"cpu".*no binary.*Mend it/);
  });
});
