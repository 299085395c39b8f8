import type { Devices } from './devices/backend.js';
import { NODE_ONLY, wasmDriver, webgpuDriver } from './devices/web.js';
import { load } from './load/load.js';
import { webFiles } from './load/web-files.js';
import type { LoadOptions, Model, ModelSource } from './types.js';

export * from './api.js';

const devices: Devices = {
  auto: ['webgpu', 'wasm'],
  drivers: {
    webgpu: webgpuDriver(() => import('onnxruntime-web/webgpu')),
    wasm: wasmDriver(() => import('onnxruntime-web/wasm')),
    cpu: NODE_ONLY,
    cuda: NODE_ONLY,
  },
};

/** Loads a bundle in a page or a worker. Only the build of ONNX Runtime that the device needs is downloaded. */
export function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Model> {
  return load(source, options, webFiles, devices);
}
