// SAST for one sentence at a time, in double precision and with no padding, to check the tensor code against.
import { END, UNKNOWN } from '../../../runtime/src/text/vocabulary.js';

export const sum = (xs) => xs.reduce((total, x) => total + x, 0);
const plus = (a, b) => a.map((x, at) => x + b[at]);
const inner = (a, b) => sum(a.map((x, at) => x * b[at]));
const mix = (shares, vectors) => vectors[0].map((_, at) => sum(shares.map((share, row) => share * vectors[row][at])));
const logistic = (x) => 1 / (1 + Math.exp(-x));

export function softmax(logits) {
  const odds = logits.map((x) => Math.exp(x - Math.max(...logits)));
  return odds.map((x) => x / sum(odds));
}

export function reference(weights, { copy, tied, hidden }) {
  const vector = (name) => [...weights[name].data];
  const matrix = (name) => {
    const { dims, data } = weights[name];
    return Array.from({ length: dims[0] }, (_, row) => [...data.subarray(row * dims[1], (row + 1) * dims[1])]);
  };
  const affine = (name, x) => plus(mix(x, matrix(`${name}.kernel`)), vector(`${name}.bias`));
  const embedding = matrix('embedding');
  const writable = weights['words.bias'].data.length;

  function gru(name, x, h) {
    const [a, b, n] = [affine(name, x), mix(h, matrix(`${name}.recurrent`)), h.length];
    return h.map((before, at) => {
      const [update, reset] = [logistic(a[at] + b[at]), logistic(a[n + at] + b[n + at])];
      return update * before + (1 - update) * Math.tanh(a[2 * n + at] + reset * b[2 * n + at]);
    });
  }

  function encode(source, target) {
    const xs = [...source, END].map((id) =>
      copy ? plus(embedding[id], matrix('style.encoder')[target]) : embedding[id],
    );
    const read = (name, list) => {
      let h = new Array(hidden).fill(0);
      return list.map((x) => (h = gru(name, x, h)));
    };
    const [forward, backward] = [read('forward', xs), read('backward', xs.toReversed()).reverse()];
    return { memory: forward.map((h, at) => [...h, ...backward[at]]), first: [...forward.at(-1), ...backward[0]] };
  }

  /** Equations 1 to 3 at each step of an output. With a copy gate, `cursors` says how far the source has been passed. */
  function steps({ source, output, target, cursors }) {
    const { memory, first } = encode(source, target);
    let g = first;
    return [...output, END].map((word, k) => {
      let x = k === 0 ? matrix('start')[target] : embedding[output[k - 1] < writable ? output[k - 1] : UNKNOWN];
      if (copy) x = plus(plus(x, mix(memory[cursors[k]], matrix('cursor'))), matrix('style.decoder')[target]);
      g = gru('decoder', x, g);
      let scores = memory.map((h) => inner(h, mix(g, matrix('attention'))));
      if (copy) {
        const jumps = affine('jumps', g);
        scores = scores.map((score, t) =>
          t < cursors[k] ? -Infinity : score + (jumps[t - cursors[k]] ?? jumps.at(-1)),
        );
      }
      const attention = softmax(scores);
      const z = [...g, ...mix(attention, memory)];
      const [y, table] = tied ? [affine('projection', z).map(Math.tanh), embedding] : [z, matrix('words.table')];
      const logits = vector('words.bias').map((bias, id) => bias + inner(y, table[id]));
      const write = copy ? logistic(affine('gate', z)[0]) : 1;
      return { word, logits, attention, write, labels: softmax(affine('tags', z)) };
    });
  }

  /** The TextCNN's probability of each style. Each word is a distribution over the vocabulary. */
  function discriminate(words) {
    const xs = words.map((shares) => mix(shares, matrix('classifier.embedding')));
    const nothing = xs[0].map(() => 0);
    const groups = Object.keys(weights).filter((name) => /filters\d+\.kernel/.test(name));
    const pooled = groups.flatMap((kernel) => {
      const width = weights[kernel].dims[0] / nothing.length;
      const window = (from) => Array.from({ length: width }, (_, at) => xs[from + at] ?? nothing).flat();
      const responses = xs.map((_, from) => affine(kernel.replace('.kernel', ''), window(from)));
      return responses[0].map((_, filter) => Math.max(0, ...responses.map((response) => response[filter])));
    });
    return softmax(affine('classifier.output', pooled));
  }

  return { steps, discriminate };
}
