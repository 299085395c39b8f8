import { createRequire } from 'node:module';
import * as tf from '@tensorflow/tfjs-core';
import { TstError } from '../../runtime/src/errors.js';
import { findTensorflow, HOW_TO_SET_UP, neededPreload, SHARED_TFJS } from './tensorflow-install.js';

const BACKEND = 'tensorflow';

/** The part of tfjs-node-gpu's back end that says what it runs on. */
export interface NativeBackend extends tf.KernelBackend {
  isUsingGpuDevice: boolean;
  binding: { TF_Version: string };
}

/** Runs `work` on libtensorflow. TF.js has one current back end, which the tracer needs too, so it is handed back. */
export function onTensorflow<T>(work: () => T): T {
  // Both switches take effect before they return, as no back end here starts asynchronously.
  const previous = tf.engine().backendName;
  void tf.setBackend(BACKEND);
  try {
    return work();
  } finally {
    if (previous) void tf.setBackend(previous);
  }
}

/** Loads tfjs-node-gpu into our copy of TF.js. libtensorflow reads `threads` only the first time. */
export function loadBackend(threads?: number): NativeBackend {
  if (tf.findBackendFactory(BACKEND)) return tf.findBackend(BACKEND) as NativeBackend;
  const folder = findTensorflow();
  if (!folder)
    throw new TstError(`The tensorflow engine is not set up. ${HOW_TO_SET_UP}; or train with --engine onnx.`, 'device');

  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  process.env.TF_FORCE_GPU_ALLOW_GROWTH ??= 'true';
  if (threads !== undefined) process.env.TF_NUM_INTRAOP_THREADS = String(threads);
  const require = createRequire(import.meta.url);
  // tfjs-node-gpu calls these two, which Node 22 warns of and Node 23 removed.
  Object.assign(require('node:util') as object, {
    isArray: Array.isArray,
    isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  });
  Object.assign(globalThis, { [Symbol.for(SHARED_TFJS)]: require('@tensorflow/tfjs') as unknown });

  const previous = tf.engine().backendName;
  try {
    require(folder);
  } catch (cause) {
    const preload = neededPreload();
    const step = preload ? `Start Node with LD_PRELOAD=${preload}` : HOW_TO_SET_UP;
    throw new TstError(
      `The tensorflow engine does not load: ${(cause as Error).message.split('\n')[0]}. ${step}.`,
      'device',
      { cause },
    );
  }
  const backend = tf.findBackend(BACKEND) as NativeBackend | null;
  if (!backend) throw new TstError(`libtensorflow did not start. ${HOW_TO_SET_UP}.`, 'device');
  // Loading made it the current back end.
  if (previous) void tf.setBackend(previous);
  return backend;
}
