import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import type { Route } from './file-server.js';

const ROOT = new URL('../../', import.meta.url);

/** Routes for a blank page, for `source` bundled as /app.js, and for the files of ONNX Runtime that it loads. */
export function webApp(source: string): Record<string, Route> {
  const { outputFiles } = buildSync({
    stdin: { contents: source, resolveDir: fileURLToPath(ROOT) },
    entryNames: 'app',
    outdir: 'out',
    bundle: true,
    splitting: true,
    format: 'esm',
    write: false,
  });
  const routes: Record<string, Route> = { '/index.html': '<!doctype html><title>App</title>' };
  for (const { path, contents } of outputFiles) routes[`/${basename(path)}`] = contents;
  for (const name of ['ort-wasm-simd-threaded.wasm', 'ort-wasm-simd-threaded.asyncify.wasm']) {
    routes[`/${name}`] = readFileSync(new URL(`node_modules/onnxruntime-web/dist/${name}`, ROOT));
  }
  routes['/index.html'] += '<script type="module" src="/app.js"></script>';
  return routes;
}
