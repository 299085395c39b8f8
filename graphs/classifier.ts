// The style classifier of train/nn/text-cnn.ts, for inference.
import { Layers, type Source, type Tensor } from './layers.js';

/** A dense layer over windows [width x E, F], as a convolution's kernel [F, E, width]. */
function asConvolution({ dims: [inputs, F], data }: Tensor, E: number): Tensor {
  const width = inputs / E;
  const kernel = data.map((_, at) => {
    const [filter, channel, shift] = [Math.floor(at / inputs), Math.floor(at / width) % E, at % width];
    return data[(shift * E + channel) * F + filter];
  });
  return { dims: [F, E, width], data: kernel };
}

export function classifierGraph(source: Source): Uint8Array {
  const g = new Layers('classifier', source);
  const { weights } = source;
  const [, E] = weights['classifier.embedding'].dims;
  const tokens = g.input('tokens', 'int32', ['batch', 'length']);
  const inside = g.unsqueeze(g.mask(tokens), 1); // [B, 1, S]
  const embedded = g.op('Transpose', [g.embed('classifier.embedding', tokens)], { perm: [0, 2, 1] });
  const x = g.op('Mul', [embedded, inside]); // [B, E, S]

  const pooled: string[] = [];
  for (let name; `${(name = `classifier.filters${pooled.length}`)}.kernel` in weights;) {
    const kernel = asConvolution(weights[`${name}.kernel`], E);
    const windows = g.op('Conv', [x, g.weight(kernel), g.weight(`${name}.bias`)], { pads: [0, kernel.dims[2] - 1] });
    pooled.push(g.op('ReduceMax', [g.op('Mul', [windows, inside])], { axes: [2], keepdims: 0 })); // [B, F]
  }
  const logits = g.dense('classifier.output', g.op('Relu', [g.op('Concat', pooled, { axis: 1 })]));
  g.output('probabilities', g.op('Softmax', [logits]), 'float32', ['batch', weights['classifier.output.bias'].dims[0]]);
  return g.build();
}
