// @tst/runtime and @tst/models as an app developer meets them: installed from tarballs, outside the checkout.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { loadModel } from '../../runtime/src/node.js';
import { describeBrowser, openPage } from '../support/browser.js';
import { env, pack, project, ROOT, run } from '../support/packages.js';

const INPUT = "The pizza at Zoë's was awful!";
const TRANSFER = `
  const model = await loadModel(sentiment);
  const result = await model.transfer(${JSON.stringify(INPUT)}, { to: 'positive' });
  const report = JSON.stringify({ text: result.text, device: model.device });`;
const imports = (entry = '', model = '') =>
  `import { sentiment } from '@tst/models${model}'; import { loadModel } from '@tst/runtime${entry}';`;
const requires = "const { sentiment } = require('@tst/models'); const { loadModel } = require('@tst/runtime');";
const TYPED = `${imports()}
  import type { Edit } from '@tst/runtime';
  async function main(): Promise<void> {${TRANSFER}
    const edits: Edit[] = result.edits;
    const many: { confidence: number }[] = await model.transfer(['bad'], { to: 'positive' });
    // @ts-expect-error A list of texts gives a list of results.
    void (await model.transfer(['bad'], { to: 'positive' })).text;
    // @ts-expect-error There is no such device.
    void (() => loadModel(sentiment, { device: 'gpu' }));
    console.log(report);
  }
  main();`;

const FILES = {
  // Neither script disposes of the model: the process must end by itself.
  'import.mjs': `${imports()}${TRANSFER} console.log(report);`,
  'require.cjs': `${requires} (async () => {${TRANSFER} console.log(report); })();`,
  'cpu.mjs': `${imports()} await loadModel(sentiment, { device: 'cpu' }).catch((error) => console.log(error.message));`,
  'typed.mts': TYPED,
  'typed.cts': TYPED,
  'index.html': '<!doctype html><body><script type="module" src="/main.js"></script>',
  'main.js': `${imports()}${TRANSFER}
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }) => (document.body.innerHTML = '<pre></pre>', document.body.firstChild.append('[' + [report, data] + ']'));`,
  'worker.js': `${imports('/wasm')} (async () => {${TRANSFER} postMessage(report); })().catch(({ message }) => postMessage(JSON.stringify(message)));`,
  'small/index.html': '<!doctype html><script type="module" src="./main.js"></script>',
  'small/main.js': `${imports('/wasm', '/sentiment')}${TRANSFER} console.log(report);`,
};
const TSC = join(ROOT, 'node_modules/typescript/bin/tsc');
const VITE = join(ROOT, 'node_modules/vite/bin/vite.js');

let app: string;
let text: string;
const node = (...args) => run(app, process.execPath, ...args);
const report = async (script) => JSON.parse(await node(script));

beforeAll(async () => {
  const model = await loadModel(join(ROOT, 'assets/models/sentiment'));
  ({ text } = await model.transfer(INPUT, { to: 'positive' }));
  await model.dispose();
  expect(text).toMatch(/^The pizza at Zoë's (?!.*awful)/);
  app = await project(await pack('--workspaces'), FILES);
});

describe('without onnxruntime-node', () => {
  it.each(['import.mjs', 'require.cjs'])('%s runs on WebAssembly', async (script) => {
    expect(existsSync(join(app, 'node_modules/onnxruntime-node'))).toBe(false);
    expect(await report(script)).toEqual({ text, device: 'wasm' });
  });

  it('says what to install for the device "cpu"', async () => {
    expect(await node('cpu.mjs')).toContain('npm i onnxruntime-node');
  });

  it('has types for Node and for bundlers', async () => {
    const strict = ['--strict', '--target', 'es2022', '--skipDefaultLibCheck', '--typeRoots', 'none'];
    await node(TSC, ...strict, '--module', 'nodenext', '--outDir', 'out', 'typed.mts', 'typed.cts');
    await node(TSC, ...strict, '--module', 'preserve', '--noEmit', 'typed.mts');
    expect(await report('out/typed.mjs')).toEqual({ text, device: 'wasm' });
  });
});

describeBrowser('a Vite app with no configuration', () => {
  async function rewritesInPageAndWorker(command: string) {
    const server = spawn(process.execPath, [VITE, command, '--host', '127.0.0.1', '--port', '0'], { cwd: app, env });
    const closed = once(server, 'close');
    onTestFinished(async () => void (server.kill(), await closed));
    const url = await new Promise<string>((resolve, reject) => {
      let output = '';
      const read = (chunk) => {
        const found = /http:\/\/127\.0\.0\.1:\d+\//.exec((output += chunk));
        if (found) resolve(found[0]);
      };
      for (const stream of [server.stdout, server.stderr]) stream.on('data', read);
      closed.then(() => reject(new Error(output)));
    });
    const { page, requests } = await openPage(url);
    const thrown = page.waitForEvent('pageerror').then(({ message }) => JSON.stringify(message));
    const shown = await Promise.race([page.innerText('pre'), thrown]);
    expect(JSON.parse(shown)).toEqual(Array(2).fill({ text, device: 'wasm' }));
    expect(requests.filter((request) => !request.startsWith(url) || /asyncify/.test(request))).toEqual([]);
    expect(new Set(requests.filter((request) => /encoder.*\.onnx$/.test(request))).size).toBe(1);
    await page.context().close();
  }

  it('runs from the dev server', () => rewritesInPageAndWorker('dev'));

  it('runs as built', async () => {
    await node(VITE, 'build');
    await rewritesInPageAndWorker('preview');
  });

  it('holds nothing of WebGPU, of Node or of the other model when it imports the narrow entries', async () => {
    await node(VITE, 'build', 'small');
    const folder = join(app, 'small/dist/assets');
    const names = readdirSync(folder);
    expect(names.filter((name) => /\.wasm$/.test(name))).toEqual([expect.stringMatching(/^ort-wasm-simd-threaded-/)]);
    expect(names.filter((name) => name.startsWith('encoder'))).toHaveLength(1);
    const scripts = names.filter((name) => name.endsWith('.js')).map((name) => readFileSync(join(folder, name)));
    expect(scripts.filter((script) => script.includes('onnxruntime-node'))).toEqual([]);
  });
});

describe('with onnxruntime-node', () => {
  beforeAll(async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, 'node_modules/onnxruntime-node/package.json'), 'utf8'));
    await run(app, 'npm', 'install', `onnxruntime-node@${version}`);
  });

  it.each(['import.mjs', 'require.cjs', 'out/typed.cjs'])('%s runs on the CPU', async (script) => {
    expect(await report(script)).toEqual({ text, device: 'cpu' });
  });
});
