import * as tf from '@tensorflow/tfjs-core';
import { loadBackend, onTensorflow } from './tensorflow-backend.js';
import type { Probe } from './tensorflow-probe.js';

function probe(): Probe {
  try {
    const backend = loadBackend(1);
    const [product] = onTensorflow(() => tf.matMul([[1, 2]], [[3], [4]]).dataSync());
    if (product !== 11) return { works: false, reason: `libtensorflow gave ${product} for 1 × 3 + 2 × 4.` };
    return { works: true, version: backend.binding.TF_Version, gpu: backend.isUsingGpuDevice };
  } catch (error) {
    return { works: false, reason: (error as Error).message };
  }
}

console.log(JSON.stringify(probe()));
