// SAST for inference. train/sast/model.ts is the same network for training, and names the dimensions.
import { joined, Layers, rows, zeros, type RewriterGraphs, type Source } from './layers.js';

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

/** The embedding of the word before, or of the style at the start. -> [B, E] */
function previousWord(g: Layers, { weights }: Source, previous: string, target: string): string {
  const [[written], [, E]] = [weights['words.bias'].dims, weights.embedding.dims];
  // Row 0 stands for the start, and the last row for every word that the decoder cannot write.
  const parts = [zeros([E]), rows(weights.embedding, 1, written), rows(weights.embedding, UNKNOWN, UNKNOWN + 1)];
  const id = g.cast(previous, 'float32');
  const word = g.embed(joined([written + 1, E], parts), g.cast(g.clip(id, 0, written), 'int32'));
  const isStart = g.unsqueeze(g.op('Relu', [g.op('Sub', [g.float(1), id])]), 1);
  return g.sum(word, g.op('Mul', [isStart, g.embed('start', target)]));
}

/** As plain products, which run several times as fast as one step of ONNX's GRU. x [B, E], state [B, H] -> [B, H] */
function gruCell(g: Layers, x: string, state: string, H: number): string {
  const [xGates, xn] = g.split(g.dense('decoder', x), [2 * H, H], 1);
  const [hGates, hn] = g.split(g.linear(state, 'decoder.recurrent'), [2 * H, H], 1);
  const [z, r] = g.split(g.op('Sigmoid', [g.sum(xGates, hGates)]), [H, H], 1);
  const n = g.op('Tanh', [g.sum(xn, g.op('Mul', [r, hn]))]);
  return g.sum(n, g.op('Mul', [z, g.op('Sub', [state, n])]));
}

function decoder(source: Source): Uint8Array {
  const g = new Layers('decoder', source);
  const [H, copy] = [units(source), hasCopyGate(source)];
  const [previous, cursor, target] = ['previous', 'cursor', 'target'].map((name) => g.input(name, 'int32', ['batch']));
  const memory = g.input('memory', 'float32', ['batch', 'length', H]);
  const mask = g.input('mask', 'float32', ['batch', 'length']);
  const state = g.input('state', 'float32', ['batch', H]);
  const read = (shares: string): string => g.squeeze(g.op('MatMul', [g.unsqueeze(shares, 1), memory]), 1); // [B, S] -> [B, H]
  const never = (where: string): string => g.op('Mul', [where, g.float(NEVER)]);

  const positions = g.op('CumSum', [mask, g.int(1)], { exclusive: 1 });
  const distance = g.op('Sub', [positions, g.unsqueeze(g.cast(cursor, 'float32'), 1)]); // [B, S]
  let x = previousWord(g, source, previous, target);
  if (copy) {
    const atCursor = g.op('Relu', [g.op('Sub', [g.float(1), g.op('Abs', [distance])])]);
    x = g.sum(x, g.linear(read(atCursor), 'cursor'), g.embed('style.decoder', target));
  }
  const next = gruCell(g, x, state, H);

  const matches = g.squeeze(g.op('MatMul', [memory, g.unsqueeze(g.linear(next, 'attention'), 2)]), 2);
  let scores = g.sum(matches, never(g.op('Sub', [g.float(1), mask]))); // [B, S]
  if (copy) {
    const jump = g.cast(g.clip(distance, 0, source.weights['jumps.bias'].dims[0] - 1), 'int32');
    const jumpScores = g.op('GatherElements', [g.dense('jumps', next), jump], { axis: 1 });
    scores = g.sum(scores, jumpScores, never(g.clip(g.op('Neg', [distance]), 0, 1)));
  }
  const features = g.op('Concat', [next, read(g.op('Softmax', [scores]))], { axis: 1 });

  g.output('next_state', next, 'float32', ['batch', H]);
  g.output('features', features, 'float32', ['batch', 2 * H]);
  if (copy) {
    g.output('gate', g.dense('gate', features), 'float32', ['batch', 1]);
    g.output('pointer', g.op('LogSoftmax', [scores]), 'float32', ['batch', 'length']);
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
