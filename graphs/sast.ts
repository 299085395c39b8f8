// SAST for inference. train/sast/model.ts is the same network for training, and names the dimensions.
import { joined, Layers, rows, zeros, type RewriterGraphs, type Source, type Tensor } from './layers.js';

/** Added to the score of a position that must not be chosen. */
const NEVER = -1e4;
const UNKNOWN = 1;

const hasCopyGate = ({ weights }: Source): boolean => 'gate.kernel' in weights;
const units = ({ weights }: Source): number => weights.attention.dims[0];

function encoder(source: Source): Uint8Array {
  const g = new Layers('encoder', source);
  const H = units(source);
  const tokens = g.input('tokens', 'int32', ['batch', 'length']);
  const lengths = g.input('lengths', 'int32', ['batch']);
  const target = g.input('target', 'int32', ['batch']);

  let x = g.op('Transpose', [g.embed('embedding', tokens)], { perm: [1, 0, 2] }); // [S, B, E]
  if (hasCopyGate(source)) x = g.sum(x, g.embed('style.encoder', target));
  const [states, last] = g.recurrent('GRU', ['forward', 'backward'], x, lengths);
  const memory = g.reshape(g.op('Transpose', [states], { perm: [2, 0, 1, 3] }), [0, 0, H]);
  g.output('memory', memory, 'float32', ['batch', 'length', H]);
  g.output('mask', g.mask(tokens), 'float32', ['batch', 'length']);
  g.output('state', g.reshape(g.op('Transpose', [last], { perm: [1, 0, 2] }), [0, H]), 'float32', ['batch', H]);
  return g.build();
}

/** The embedding of the word before, or of the style at the start, and the style's own. previous [B, K] -> [B, K, E] */
function decoderInput(g: Layers, source: Source, previous: string, target: string): string {
  const { embedding, start, 'style.decoder': style = zeros(start.dims), 'words.bias': bias } = source.weights;
  const [[written], [styles, E]] = [bias.dims, start.dims];
  // Row 0 stands for the start, and the last row for every word that the decoder cannot write.
  const parts = [zeros([E]), rows(embedding, 1, written), rows(embedding, UNKNOWN, UNKNOWN + 1)];
  const word = g.embed(joined([written + 1, E], parts), g.cast(g.clip(previous, 0, written), 'int32'));
  // Each style has two rows: for the start, and for the steps after it.
  const opening = { dims: start.dims, data: start.data.map((x, at) => x + style.data[at]) };
  const pairs = Array.from({ length: 2 * styles }, (_, at) => rows(at % 2 ? style : opening, at >> 1, (at >> 1) + 1));
  const own = g.op('Mul', [g.reshape(g.cast(target, 'float32'), [-1, 1]), g.float(2)]);
  return g.sum(word, g.embed(joined([2 * styles, E], pairs), g.cast(g.sum(own, g.clip(previous, 0, 1)), 'int32')));
}

/** A matrix or a vector with `value` before each row. */
function prefixed({ dims, data }: Tensor, value: number): Tensor {
  const width = dims.at(-1)!;
  const result = zeros(dims.with(-1, width + 1));
  result.data.fill(value);
  data.forEach((x, at) => (result.data[at + Math.floor(at / width) + 1] = x));
  return result;
}

/** Takes K steps for each sentence, where `previous` and `cursor` hold K values for each. The outputs have B x K rows. */
function decoder(source: Source): Uint8Array {
  const g = new Layers('decoder', source);
  const { weights } = source;
  const [H, copy] = [units(source), hasCopyGate(source)];
  const [previous, cursor] = ['previous', 'cursor'].map((name) => g.input(name, 'int32', ['steps']));
  const target = g.input('target', 'int32', ['batch']);
  const memory = g.input('memory', 'float32', ['batch', 'length', H]);
  const mask = g.unsqueeze(g.input('mask', 'float32', ['batch', 'length']), 1); // [B, 1, S]
  const state = g.input('state', 'float32', ['batch', H]);
  const shape = g.op('Concat', [g.op('Shape', [target]), g.list([-1])], { axis: 0 });
  const bySentence = (ids: string): string => g.op('Reshape', [g.cast(ids, 'float32'), shape]); // [B, K]

  // Each position's jump from the cursor, counted from 1. It is 0 behind the cursor and in the padding.
  const jumps = weights['jumps.bias']?.dims[0] ?? 0;
  const places = g.op('Mul', [g.op('CumSum', [mask, g.int(2)]), mask]);
  const jump = g.cast(g.clip(g.op('Sub', [places, g.unsqueeze(bySentence(cursor), 2)]), 0, jumps), 'int32'); // [B, K, S]

  let x = decoderInput(g, source, bySentence(previous), target);
  if (copy) {
    const atCursor = g.op('Gather', [g.constant(new Float32Array(jumps + 1).fill(1, 1, 2)), jump]);
    x = g.sum(x, g.linear(g.op('MatMul', [atCursor, memory]), 'cursor'));
  }
  const swap = (value: string, perm = [1, 0, 2]): string => g.op('Transpose', [value], { perm });
  const [steps] = g.recurrent('GRU', ['decoder'], swap(x), '', g.unsqueeze(state, 0));
  const next = swap(g.squeeze(steps, 1)); // [B, K, H]

  const matches = g.op('MatMul', [g.linear(next, 'attention'), swap(memory, [0, 2, 1])]);
  const jumpScores = (): string =>
    g.sum(g.linear(next, prefixed(weights['jumps.kernel'], 0)), g.weight(prefixed(weights['jumps.bias'], NEVER)));
  const leanings = copy
    ? g.op('GatherElements', [jumpScores(), jump], { axis: 2 })
    : g.op('Mul', [g.op('Sub', [g.float(1), mask]), g.float(NEVER)]);
  const scores = g.sum(matches, leanings); // [B, K, S]
  const context = g.op('MatMul', [g.op('Softmax', [scores]), memory]);
  const flat = (value: string): string => g.op('Flatten', [value], { axis: 2 });
  const features = flat(g.op('Concat', [next, context], { axis: 2 }));

  g.output('next_state', flat(next), 'float32', ['steps', H]);
  g.output('features', features, 'float32', ['steps', 2 * H]);
  if (copy) {
    g.output('gate', g.dense('gate', features), 'float32', ['steps', 1]);
    g.output('pointer', g.op('LogSoftmax', [flat(scores)]), 'float32', ['steps', 'length']);
  }
  return g.build();
}

function words(source: Source): Uint8Array {
  const g = new Layers('words', source);
  const { weights } = source;
  const [written] = weights['words.bias'].dims;
  const features = g.input('features', 'float32', ['batch', 2 * units(source)]);
  const tied = !('words.table' in weights);
  const x = tied ? g.op('Tanh', [g.dense('projection', features)]) : features;
  const table = tied ? rows(weights.embedding, 0, written) : weights['words.table'];
  const logits = g.op('Gemm', [x, g.weight(table), g.weight('words.bias')], { transB: 1 });
  g.output('logits', g.op('LogSoftmax', [logits]), 'float32', ['batch', written]);
  return g.build();
}

export function sastGraphs(source: Source): RewriterGraphs {
  return { encoder: encoder(source), decoder: decoder(source), words: words(source) };
}
