import type { Engine, EngineName } from './engine.js';
import { openOnnx } from './onnx.js';
import { openTensorflow, tensorflowSeesGpu } from './tensorflow.js';

/** `auto` takes TensorFlow only where it has a GPU: on a CPU the traced graphs are faster. */
export async function openEngine(name: EngineName | 'auto', options: { threads?: number } = {}): Promise<Engine> {
  const tensorflow = name === 'tensorflow' || (name === 'auto' && (await tensorflowSeesGpu()));
  return tensorflow ? openTensorflow(options) : openOnnx(options);
}
