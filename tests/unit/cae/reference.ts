// CAE for one sentence at a time, in plain arithmetic, to check the tensor code against.
import { END, PAD } from '../../../runtime/src/text/vocabulary.js';

export const sum = (xs) => xs.reduce((total, x) => total + x, 0);
export const mean = (xs) => sum(xs) / xs.length;
const add = (...vectors) => vectors[0].map((_, at) => sum(vectors.map((vector) => vector[at])));
const dot = (a, b) => sum(a.map((x, at) => x * b[at]));
const scale = (x, by) => x.map((value) => value * by);
const unit = (x) => scale(x, 1 / Math.hypot(...x));
const enlarged = (z) => scale(z, Math.sqrt(z.length));
const sigmoid = (x) => 1 / (1 + Math.exp(-x));

export function reference(weights, { shared, pooling, residual, hidden }) {
  const row = (name, at) => {
    const { dims, data } = weights[name];
    return [...data.subarray(at * dims[1], (at + 1) * dims[1])];
  };
  const times = (x, name) => add(...x.map((value, at) => scale(row(name, at), value)));
  const dense = (name, x) => add(times(x, `${name}.kernel`), [...weights[`${name}.bias`].data]);
  const own = (style) => (shared ? 'autoencoder' : `autoencoder${style}`);
  const start = () => [new Array(hidden).fill(0), new Array(hidden).fill(0)];

  function lstm(name, x, [h, c], ...extra) {
    const gates = add(dense(name, x), times(h, `${name}.recurrent`), ...extra);
    const [i, o, f, g] = [0, 1, 2, 3].map((at) => gates.slice(at * hidden, (at + 1) * hidden));
    const cell = c.map((kept, at) => sigmoid(f[at]) * kept + sigmoid(i[at]) * Math.tanh(g[at]));
    return [cell.map((value, at) => sigmoid(o[at]) * Math.tanh(value)), cell];
  }

  /** In polar form, from the angles of one notch alone. */
  function turned(name, x, notches) {
    const [notch, half] = [row(`${name}.turns`, 1), x.length / 2];
    return x.map((_, at) => {
      const point = at % half;
      const angle = Math.atan2(x[half + point], x[point]) + notches * Math.atan2(notch[half + point], notch[point]);
      return Math.hypot(x[point], x[half + point]) * (at < half ? Math.cos(angle) : Math.sin(angle));
    });
  }

  function encode(tokens, style) {
    const name = own(style);
    let state = start();
    const values = [...tokens, END].map((token, at) => {
      const x = row(`${name}.embedding`, token);
      state = lstm(`${name}.encoder`, x, state);
      return pooling === 'rotary' ? turned(name, dense(`${name}.values`, [...x, ...state[0]]), at) : state[0];
    });
    const pooled = pooling === 'rotary' ? scale(add(...values), values.length ** -0.5) : values.at(-1);
    return unit(shared ? add(pooled, row(`${name}.style.encoder`, style)) : pooled);
  }

  /** -log p(tokens | z). `counts` says how many times each word is in the softmax's denominator. */
  function surprise(z, tokens, style, counts?) {
    const name = own(style);
    const tied = !(`${name}.words.table` in weights);
    let state = start();
    const steps = [...tokens, END].map((word, at) => {
      const read = pooling === 'rotary' ? turned(name, enlarged(z), -at) : enlarged(z);
      const x = [...row(`${name}.embedding`, tokens[at - 1] ?? PAD), ...read];
      state = lstm(`${name}.decoder`, x, state, ...(shared ? [row(`${name}.style.decoder`, style)] : []));
      const features = tied ? dense(`${name}.projection`, [...state[0], ...read]) : state[0];
      const odds = [...weights[`${name}.words.bias`].data].map((bias, id) =>
        Math.exp(bias + dot(features, row(`${name}.${tied ? 'embedding' : 'words.table'}`, id))),
      );
      return -Math.log(odds[word] / (counts ? dot(odds, counts) : sum(odds)));
    });
    return sum(steps);
  }

  function generate(z, target) {
    const inner = dense(`generator${target}.hidden`, enlarged(z)).map((x) => Math.max(0, x));
    return unit(
      residual
        ? add(enlarged(z), dense(`generator${target}.change`, inner))
        : dense(`generator${target}.output`, inner),
    );
  }

  const discriminate = (z, style) =>
    sigmoid(
      dense(`discriminator${style}.output`, dense(`discriminator${style}.hidden`, enlarged(z)).map(Math.tanh))[0],
    );

  return { encode, surprise, generate, discriminate };
}
