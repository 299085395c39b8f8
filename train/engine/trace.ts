// Importing the full package registers TF.js's gradients, which the core alone lacks.
import '@tensorflow/tfjs';
import * as tf from '@tensorflow/tfjs-core';
import { GraphBuilder, type DataType } from '../../graphs/builder.js';
import type { Values } from '../../runtime/src/decode/graph.js';
import type { Tensors } from './engine.js';
import { addendsOf, KERNELS, type Addend, type Recorder } from './kernels.js';

/** Prefixes that tell the kinds of a traced graph's inputs and outputs apart. */
export const PREFIX = {
  state: 'state:',
  input: 'input:',
  output: 'output:',
  update: 'update:',
  rows: 'rows:',
  ids: 'ids:',
} as const;

/** A tensor function that may also give gradients. Each leaves as its addends: `rows:N:NAME`, and maybe `ids:N:NAME`. */
export type Traceable = (state: Tensors, inputs: Tensors) => { outputs: Tensors; updates?: Tensors; grads?: Tensors };

const BACKEND = 'onnx-trace';

/** A traced tensor's data: the names of its ONNX value in each shape asked for so far. A reshape adds no node until then. */
class Traced {
  readonly views = new Map<string, string>();

  constructor(
    readonly name: string,
    shape: readonly number[],
  ) {
    this.views.set(shape.join(), name);
  }
}

/** A TF.js back end that computes nothing: its kernels append ONNX nodes. Autodiff on it records the backward pass too. */
class TracingBackend extends tf.KernelBackend implements Recorder {
  graph = new GraphBuilder('trace');
  serial = false;
  readonly addends = new WeakMap<object, Addend[]>();

  value(tensor: tf.TensorInfo, shape: readonly number[] = tensor.shape): string {
    const traced = tensor.dataId;
    if (!(traced instanceof Traced)) throw new Error('A tensor function used a tensor made outside it.');
    const view = traced.views.get(shape.join()) ?? this.graph.reshape(traced.name, shape);
    traced.views.set(shape.join(), view);
    return view;
  }

  tensor(name: string, shape: number[], dtype: tf.DataType): tf.TensorInfo {
    return { dataId: new Traced(name, shape), shape, dtype };
  }

  override write(values: tf.backend_util.BackendValues, shape: number[], dtype: tf.DataType): object {
    const data = values as Float32Array | Int32Array | Uint8Array;
    const constant = this.graph.constant(data, shape);
    return new Traced(dtype === 'bool' ? this.graph.cast(constant, 'bool') : constant, shape);
  }

  override readSync(): never {
    throw new Error("A tensor function must not read a tensor's values: it is traced once and run many times.");
  }

  override read(): never {
    return this.readSync();
  }

  // Traced tensors hold no memory but their names, which the garbage collector frees.
  override disposeData(): boolean {
    return false;
  }

  override incRef(): void {}

  override numDataIds(): number {
    return 0;
  }

  override floatPrecision(): 32 {
    return 32;
  }

  override dispose(): void {}
}

const backend = new TracingBackend();
tf.registerBackend(BACKEND, () => backend, -1);
for (const [kernelName, kernel] of Object.entries(KERNELS)) {
  const kernelFunc: tf.KernelFunc = ({ inputs, attrs }) => kernel(backend, inputs as never, attrs as never);
  tf.registerKernel({ kernelName, backendName: BACKEND, kernelFunc });
}

function declare(prefix: string, values: Values): Tensors {
  const entries = Object.entries(values).map(([name, { dims, data }]) => {
    const dtype = data instanceof Int32Array ? 'int32' : 'float32';
    const info = backend.tensor(backend.graph.input(prefix + name, dtype, dims), [...dims], dtype);
    return [name, tf.engine().makeTensorFromTensorInfo(info, backend)];
  });
  return Object.fromEntries(entries);
}

function emit(prefix: string, tensors: Record<string, tf.TensorInfo>): void {
  for (const [name, tensor] of Object.entries(tensors)) {
    backend.graph.output(prefix + name, backend.value(tensor), tensor.dtype as DataType, tensor.shape);
  }
}

/** Runs `fn` on tensors that have only the shapes of the given values, and returns what it did as an ONNX model. */
export function trace(fn: Traceable, state: Values, inputs: Values, serial = false): Uint8Array {
  // Both switches take effect before they return, as neither back end starts asynchronously.
  const previous = tf.engine().backendName;
  void tf.setBackend(BACKEND);
  try {
    backend.graph = new GraphBuilder('trace');
    backend.serial = serial;
    tf.tidy(() => {
      const { outputs, updates = {}, grads = {} } = fn(declare(PREFIX.state, state), declare(PREFIX.input, inputs));
      emit(PREFIX.output, outputs);
      emit(PREFIX.update, updates);
      for (const [name, gradient] of Object.entries(grads)) {
        addendsOf(backend, gradient).forEach(({ rows, ids }, at) => {
          emit(PREFIX.rows, { [`${at}:${name}`]: rows });
          if (ids) emit(PREFIX.ids, { [`${at}:${name}`]: ids });
        });
      }
    });
    return backend.graph.build();
  } finally {
    if (previous) void tf.setBackend(previous);
  }
}
