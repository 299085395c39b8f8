import type { Devices } from './devices/backend.js';
import { NODE_ONLY, wasmDriver } from './devices/web.js';
import { load } from './load/load.js';
import { webFiles } from './load/web-files.js';
import type { LoadOptions, Model, ModelSource } from './types.js';

export * from './api.js';

const devices: Devices = {
  auto: ['wasm'],
  drivers: {
    wasm: wasmDriver(() => import('onnxruntime-web/wasm')),
    webgpu: 'Import loadModel from "@tst/runtime", not from "@tst/runtime/wasm".',
    cpu: NODE_ONLY,
    cuda: NODE_ONLY,
  },
};

/** Loads a bundle in a page or a worker. The app's build holds nothing of WebGPU. */
export function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Model> {
  return load(source, options, webFiles, devices);
}
