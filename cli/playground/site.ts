import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { MANIFEST_FILE, parseManifest } from '../../runtime/src/manifest.js';
import { packagePath } from '../../train/paths.js';
import type { ModelEntry } from './page/messages.js';

export interface NamedBundle {
  name: string;
  folder: string;
}

/** A file on disk, or one that is made up here, with its media type. */
export type SiteFile = { type: string } & ({ path: string } | { content: string });

export const MODEL_LIST = 'models.json';

const PAGE = ['index.html', 'icon.svg', 'style.css', 'main.js', 'worker.js'];
/** The scripts end in .js here, as some hosts know no media type for .mjs. */
const ONNX_RUNTIME = {
  'wasm.js': 'ort.wasm.bundle.min.mjs',
  'webgpu.js': 'ort.webgpu.bundle.min.mjs',
  'ort-wasm-simd-threaded.wasm': 'ort-wasm-simd-threaded.wasm',
  'ort-wasm-simd-threaded.asyncify.wasm': 'ort-wasm-simd-threaded.asyncify.wasm',
};
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** Every file of the playground, by its URL's path. The page is `/index.html`, and all its links are relative. */
export function playgroundSite(bundles: readonly NamedBundle[]): Map<string, SiteFile> {
  const site = new Map<string, SiteFile>();
  const add = (url: string, path: string, advice: string): void => {
    if (!existsSync(path)) throw new TstError(`${path} is missing. ${advice}`, 'not-found');
    site.set(`/${url}`, { type: TYPES[extname(url)] ?? 'application/octet-stream', path });
  };

  for (const name of PAGE) add(name, packagePath('dist', 'playground', name), 'Run "npm run build".');
  const ort = dirname(createRequire(import.meta.url).resolve('onnxruntime-web'));
  for (const [url, name] of Object.entries(ONNX_RUNTIME)) add(`ort/${url}`, join(ort, name), 'Run "npm install".');

  const models = bundles.map(({ name, folder }): ModelEntry => {
    let url = `models/${name.replace(/[^\w-]+/g, '-')}`;
    while (site.has(`/${url}/${MANIFEST_FILE}`)) url += '-';
    const addFile = (file: string): void => add(`${url}/${file}`, join(folder, file), 'Copy the whole bundle again.');
    addFile(MANIFEST_FILE);
    const path = join(folder, MANIFEST_FILE);
    const { files, targets } = parseManifest(new TextDecoder().decode(readFileSync(path)), path);
    Object.keys(files).forEach(addFile);
    return { name, url, targets };
  });
  return site.set(`/${MODEL_LIST}`, { type: TYPES['.json'], content: JSON.stringify(models) });
}
