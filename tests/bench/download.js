// Prints what a page downloads: each part's size, as it is and gzipped.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';

const path = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const ort = (...names) => names.map((name) => readFileSync(path(`node_modules/onnxruntime-web/dist/${name}`)));
const bundle = (name) =>
  readdirSync(path(`assets/models/${name}`))
    .filter((file) => !file.endsWith('.md'))
    .map((file) => readFileSync(path(`assets/models/${name}/${file}`)));
const options = { bundle: true, minify: true, format: 'esm', packages: 'external', write: false };

const parts = {
  '@tst/runtime': [buildSync({ entryPoints: [path('runtime/src/browser.ts')], ...options }).outputFiles[0].contents],
  'ONNX Runtime for wasm': ort('ort.wasm.bundle.min.mjs', 'ort-wasm-simd-threaded.wasm'),
  'ONNX Runtime for webgpu': ort('ort.webgpu.bundle.min.mjs', 'ort-wasm-simd-threaded.asyncify.wasm'),
  sentiment: bundle('sentiment'),
  detox: bundle('detox'),
};
const kB = (files) => Math.round(files.reduce((sum, { length }) => sum + length, 0) / 1000);
const rows = Object.entries(parts).map(([part, files]) => [
  part,
  { kB: kB(files), 'kB gzipped': kB(files.map((file) => gzipSync(file))) },
]);
console.table(Object.fromEntries(rows));
