import ort from 'onnxruntime-node';
import { GraphBuilder } from '../../../graphs/builder.js';
import { uniform } from '../../../train/nn/weights.js';
import { Random } from '../../../train/random.js';
import { median, timed } from './figures.js';

const SIDE = 1024;

/** Gigaflops of a large float32 matrix product, which is as fast as these graphs could ever go. */
export async function productRate(threads: number): Promise<number> {
  const { data, dims } = uniform(new Random('rate'), [SIDE, SIDE], 1);
  const g = new GraphBuilder('rate');
  g.output('y', g.op('MatMul', [g.input('x', 'float32', dims), g.constant(data, dims)]), 'float32', dims);
  const session = await ort.InferenceSession.create(g.build(), { intraOpNumThreads: threads });
  const x = new ort.Tensor('float32', data, dims);
  const seconds = [];
  for (let round = 0; round < 21; round++) seconds.push(await timed(() => session.run({ x })));
  await session.release();
  return (2 * SIDE ** 3) / median(seconds) / 1e9;
}
