// A bundle whose every answer is known beforehand: it swaps words by a table and classifies by counting them.
import { createHash } from 'node:crypto';
import { GraphBuilder } from '../../graphs/builder.js';
import { Vocabulary } from '../../runtime/src/text/vocabulary.js';

const NEGATIVE = ['awful', 'bad', 'rude', 'hate'];
const POSITIVE = ['great', 'excellent', 'kind', 'love'];
const OTHERS = "the a an i we it food pizza staff place was were and but at for 's _num_ . , !".split(' ');
const vocabulary = new Vocabulary([...OTHERS, ...NEGATIVE, ...POSITIVE]);
const { size } = vocabulary;

function graph(name, define) {
  const g = new GraphBuilder(name);
  define(g);
  return g.build();
}

/** [2 * size, size]: the log probability of each output word, for each target style and source word. */
function swaps() {
  const table = new Float32Array(2 * size * size).fill(-30);
  [NEGATIVE, POSITIVE].forEach((wanted, target) => {
    const unwanted = target === 0 ? POSITIVE : NEGATIVE;
    for (let id = 0; id < size; id++) {
      const row = (target * size + id) * size;
      const place = unwanted.indexOf(vocabulary.word(id));
      if (place < 0) table[row + id] = 0;
      else wanted.forEach((word, at) => (table[row + vocabulary.id(word)] = at === place ? -0.1 : -3 - at));
    }
  });
  return table;
}

function graphs() {
  const votes = new Float32Array(2 * size);
  [NEGATIVE, POSITIVE].forEach((list, style) => list.forEach((word) => (votes[2 * vocabulary.id(word) + style] = 3)));
  return {
    // `waiting` holds the scores of every output word, and the decoder takes one from its front at each step.
    'encoder.onnx': graph('encoder', (g) => {
      const offset = g.op('Mul', [g.reshape(g.input('target', 'int32', ['batch']), [-1, 1]), g.int(size)]);
      const rows = g.op('Add', [g.input('tokens', 'int32', ['batch', 'length']), offset]);
      const waiting = g.op('Gather', [g.constant(swaps(), [2 * size, size]), rows]);
      g.output('waiting', waiting, 'float32', ['batch', 'length', size]);
    }),
    'decoder.onnx': graph('decoder', (g) => {
      const waiting = g.input('waiting', 'float32', ['batch', 'length', size]);
      const slice = (from, to) => g.op('Slice', [waiting, g.list([from]), g.list([to]), g.list([1])]);
      const next = g.op('Concat', [slice(1, 1000), slice(0, 1)], { axis: 1 });
      g.output('features', g.reshape(slice(0, 1), [-1, size]), 'float32', ['batch', size]);
      g.output('next_waiting', next, 'float32', ['batch', 'length', size]);
    }),
    'words.onnx': graph('words', (g) => {
      g.output('logits', g.op('LogSoftmax', [g.input('features', 'float32', ['batch', size])]), 'float32', [
        'batch',
        size,
      ]);
    }),
    'classifier.onnx': graph('classifier', (g) => {
      const each = g.op('Gather', [g.constant(votes, [size, 2]), g.input('tokens', 'int32', ['batch', 'length'])]);
      const sum = g.op('ReduceSum', [each, g.list([1])], { keepdims: 0 });
      g.output('probabilities', g.op('Softmax', [sum]), 'float32', ['batch', 2]);
    }),
  };
}

/** The bundle's files by name. `changes` go into the manifest, and `replaced` files are hashed like the others. */
export function swapBundle(changes = {}, replaced = {}): Record<string, Uint8Array> {
  const files: Record<string, Uint8Array> = {
    ...graphs(),
    'vocabulary.json': Buffer.from(JSON.stringify(vocabulary.words)),
    'fluency.bin': Buffer.concat([new Uint8Array(Uint32Array.of(0, 2, size).buffer), new Uint8Array(2 * size)]),
    ...replaced,
  };
  const entry = (bytes) => ({ sha256: createHash('sha256').update(bytes).digest('hex'), bytes: bytes.length });
  const manifest = {
    format: 1,
    method: 'swap',
    styles: ['negative', 'positive'],
    targets: ['negative', 'positive'],
    tokenizer: { version: 1, maxTokens: 16 },
    decoding: { copy: false, needsSource: false, rerank: { model: 1, style: 1, residue: 0, fluency: 0, content: 0 } },
    graphs: { encoder: 'encoder.onnx', decoder: 'decoder.onnx', words: 'words.onnx', classifier: 'classifier.onnx' },
    vocabulary: 'vocabulary.json',
    fluency: 'fluency.bin',
    files: Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, entry(bytes)])),
    training: {},
    ...changes,
  };
  return { ...files, 'manifest.json': Buffer.from(JSON.stringify(manifest)) };
}
