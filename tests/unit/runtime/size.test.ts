import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';

it.each([
  ['browser', ['onnxruntime-web/wasm', 'onnxruntime-web/webgpu']],
  ['wasm', ['onnxruntime-web/wasm']],
])('the %s entry is under 25 kB gzipped, and imports only %j', (entry, imports) => {
  const { outputFiles, metafile } = buildSync({
    entryPoints: [fileURLToPath(new URL(`../../../runtime/src/${entry}.ts`, import.meta.url))],
    bundle: true,
    minify: true,
    format: 'esm',
    packages: 'external',
    metafile: true,
    write: false,
  });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(25_000);
  const [output] = Object.values(metafile.outputs);
  expect(output.imports.map(({ path }) => path).sort()).toEqual(imports);
});
