import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tempFolder, tst } from '../support/cli.js';
import { describeTensorflow } from '../support/tensorflow.js';

describe('tst doctor', () => {
  it('says what works, and how to enable the rest', async () => {
    const { code, stdout } = await tst(['doctor'], { env: { TST_TENSORFLOW_DIR: tempFolder() } });
    expect(code).toBe(0);
    expect(stdout).toMatch(/auto picks onnx\)\n +yes +onnx.*\n +no +tensorflow: not set up\n +Run tst doctor --setup/);
    expect(stdout).toMatch(/yes +cpu\n[^]*yes +wasm\n +no +webgpu\n +It runs only in browsers/);
  });

  const library = { 'lib/libtensorflow.so': '', 'lib/libtensorflow.dylib': '', 'include/tensorflow/c/c_api.h': '' };
  it.each([
    ['a folder without the library', {}, /has no lib.libtensorflow/],
    ['a home that holds other files', library, /holds other files/],
  ])('refuses to set TensorFlow up with %s', async (_, files, message) => {
    const home = tempFolder({ mine: 'keep' });
    const args = ['doctor', '--setup-tensorflow', '--libtensorflow', tempFolder(files)];
    const { code, stderr } = await tst(args, { env: { TST_TENSORFLOW_DIR: home } });
    expect([code, stderr, readdirSync(home)]).toEqual([2, expect.stringMatching(message), ['mine']]);
  });
});

describeTensorflow('tst doctor with the tensorflow engine', () => {
  it('finds that it works, also without the functions that Node 23 removed', async () => {
    const folder = tempFolder({
      'newer.cjs': "const util = require('util'); delete util.isArray; delete util.isNullOrUndefined;",
    });
    const env = { LD_PRELOAD: undefined, NODE_OPTIONS: `--require "${join(folder, 'newer.cjs')}"` };
    const { engines } = JSON.parse((await tst(['doctor', '--json'], { env })).stdout);
    expect(engines.found.tensorflow).toEqual({ works: true, detail: expect.stringMatching(/^libtensorflow 2\./) });
  });
});
