import { nodeDevices } from './devices/node.js';
import { load } from './load/load.js';
import { nodeFiles } from './load/node-files.js';
import type { LoadOptions, Model, ModelSource } from './types.js';

export * from './api.js';

/** Loads a bundle. It runs on onnxruntime-node where that is installed, and otherwise on WebAssembly. */
export function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Model> {
  return load(source, options, nodeFiles, nodeDevices());
}
