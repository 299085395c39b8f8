import { BOOLEAN, checkOptions, count, FUNCTION, oneOf, type Rule, SIGNAL } from '../checks.js';
import type { Devices } from '../devices/backend.js';
import { candidates, place } from '../devices/choose.js';
import { LoadedModel } from '../model/model.js';
import type { LoadOptions, Model, ModelSource } from '../types.js';
import { readBundle } from './bundle.js';
import type { FileAccess } from './locate.js';

const RULES: Record<keyof LoadOptions, Rule> = {
  device: oneOf(['auto', 'cpu', 'cuda', 'webgpu', 'wasm']),
  threads: count(256),
  onProgress: FUNCTION,
  signal: SIGNAL,
  cache: BOOLEAN,
  fetch: FUNCTION,
  wasmPaths: ['a URL as a string, or { wasm, mjs }', (value) => typeof value === 'string' || typeof value === 'object'],
};

/** `loadModel`, for an entry that gives its platform's files and devices. */
export async function load(
  source: ModelSource,
  options: LoadOptions,
  access: FileAccess,
  devices: Devices,
): Promise<Model> {
  checkOptions(options, RULES);
  candidates(devices, options);
  const bundle = await readBundle(source, access, options);
  const model = new LoadedModel(bundle, await place(bundle, devices, options));
  if (options.signal?.aborted) await model.dispose();
  options.signal?.throwIfAborted();
  return model;
}
