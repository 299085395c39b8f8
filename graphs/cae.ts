// CAE for inference. train/cae/autoencoder.ts and model.ts are the same network for training, and name the dimensions.
import { Layers, rows, zeros, type RewriterGraphs, type Source, type Tensor } from './layers.js';

const EPSILON = 1e-12;
const STYLES = [0, 1];

/** What the weights say of the network. */
interface Shape {
  /** The prefix of the one shared autoencoder's weights, or of each style's. */
  autoencoders: string[];
  /** Whether the first autoencoder has this weight. */
  has(name: string): boolean;
  /** A rotary latent's table: for each position, the cosines and then the sines. */
  turns?: Tensor;
  generators: boolean;
  H: number;
  Z: number;
  /** The size of the decoder's features. */
  D: number;
}

function shapeOf({ weights }: Source): Shape {
  const autoencoders =
    'autoencoder.embedding' in weights ? ['autoencoder'] : STYLES.map((style) => `autoencoder${style}`);
  const first = (name: string): Tensor | undefined => weights[`${autoencoders[0]}.${name}`];
  const [H] = first('encoder.recurrent')!.dims;
  return {
    autoencoders,
    has: (name) => first(name) !== undefined,
    turns: first('turns'),
    generators: 'generator0.hidden.kernel' in weights,
    H,
    Z: first('turns')?.dims[1] ?? H,
    D: (first('words.table') ?? first('embedding'))!.dims[1],
  };
}

/** Takes each row from the result of its own style. A single result serves both. style [B], results [B, N] */
function ofStyle(g: Layers, style: string, [first, second]: string[]): string {
  if (!second) return first;
  const isSecond = g.unsqueeze(g.cast(style, 'float32'), 1);
  return g.sum(g.op('Mul', [first, g.op('Sub', [g.float(1), isSecond])]), g.op('Mul', [second, isSecond]));
}

const sumOver = (g: Layers, x: string, axis: number, keepdims = 0): string =>
  g.op('ReduceSum', [x, g.list([axis])], { keepdims });

/** [B, Z] -> rows of length 1 */
function normalise(g: Layers, x: string): string {
  return g.op('Div', [x, g.op('Sqrt', [g.sum(sumOver(g, g.op('Mul', [x, x]), 1, 1), g.float(EPSILON))])]);
}

const enlarge = (g: Layers, latent: string, Z: number): string => g.op('Mul', [latent, g.float(Math.sqrt(Z))]);

/** Turns the points of x [..., Z] by the cosines and sines in `by` [..., Z]. */
function turn(g: Layers, x: string, by: string, Z: number): string {
  const [[across, up], [cos, sin]] = [x, by].map((value) => g.split(value, [Z / 2, Z / 2], -1));
  const times = (a: string, b: string): string => g.op('Mul', [a, b]);
  const halves = [g.op('Sub', [times(across, cos), times(up, sin)]), g.sum(times(across, sin), times(up, cos))];
  return g.op('Concat', halves, { axis: -1 });
}

/** The sum of the words' vectors, each turned by its position. read [S, B, E + H], mask [S, B] -> [B, Z] */
function rotaryPool(g: Layers, name: string, read: string, mask: string, { dims, data }: Tensor): string {
  const [period, Z] = dims;
  const positions = g.op('CumSum', [mask, g.int(0)], { exclusive: 1 });
  const circles = g.op('Floor', [g.op('Div', [g.sum(positions, g.float(0.5)), g.float(period)])]);
  const row = g.cast(g.op('Sub', [positions, g.op('Mul', [circles, g.float(period)])]), 'int32');
  const values = g.sum(g.linear(read, `${name}.values.kernel`), g.weight(`${name}.values.bias`));
  const turned = turn(g, values, g.op('Gather', [g.constant(data, dims), row]), Z); // [S, B, Z]
  const shares = g.op('Div', [mask, g.op('Sqrt', [sumOver(g, mask, 0)])]);
  return sumOver(g, g.op('Mul', [turned, g.unsqueeze(shares, 2)]), 0);
}

function encoder(source: Source, { autoencoders, has, turns, generators, H, Z }: Shape): Uint8Array {
  const g = new Layers('encoder', source);
  const tokens = g.input('tokens', 'int32', ['batch', 'length']);
  const [lengths, style] = ['lengths', 'source'].map((name) => g.input(name, 'int32', ['batch']));
  const mask = g.op('Transpose', [g.mask(tokens)]); // [S, B]

  const pooled = autoencoders.map((name) => {
    const x = g.op('Transpose', [g.embed(`${name}.embedding`, tokens)], { perm: [1, 0, 2] }); // [S, B, E]
    const [states, last] = g.recurrent('LSTM', [`${name}.encoder`], x, lengths);
    const words = turns
      ? rotaryPool(g, name, g.op('Concat', [x, g.squeeze(states, 1)], { axis: 2 }), mask, turns)
      : g.squeeze(last, 0);
    return has('style.encoder') ? g.sum(words, g.embed(`${name}.style.encoder`, style)) : words;
  });
  g.output(generators ? 'memory' : 'latent', normalise(g, ofStyle(g, style, pooled)), 'float32', ['batch', Z]);
  // A row of zeros for each sentence.
  const state = g.op('Mul', [g.unsqueeze(g.cast(lengths, 'float32'), 1), g.constant(zeros([2 * H]).data)]);
  g.output('state', state, 'float32', ['batch', 2 * H]);
  return g.build();
}

function generator(source: Source, { Z }: Shape): Uint8Array {
  const g = new Layers('generator', source);
  const x = enlarge(g, g.input('memory', 'float32', ['batch', Z]), Z);
  const target = g.input('target', 'int32', ['batch']);
  const moved = STYLES.map((style) => {
    const name = `generator${style}`;
    const hidden = g.op('Relu', [g.dense(`${name}.hidden`, x)]);
    const isResidual = `${name}.change.kernel` in source.weights;
    return isResidual ? g.sum(x, g.dense(`${name}.change`, hidden)) : g.dense(`${name}.output`, hidden);
  });
  g.output('latent', normalise(g, ofStyle(g, target, moved)), 'float32', ['batch', Z]);
  return g.build();
}

/** gates [B, 4H] in the order i, o, f, g, and cell [B, H] -> the next output and cell */
function lstmCell(g: Layers, gates: string, cell: string, H: number): string[] {
  const [switches, candidate] = g.split(gates, [3 * H, H], 1);
  const [i, o, f] = g.split(g.op('Sigmoid', [switches]), [H, H, H], 1);
  const next = g.sum(g.op('Mul', [f, cell]), g.op('Mul', [i, g.op('Tanh', [candidate])]));
  return [g.op('Mul', [o, g.op('Tanh', [next])]), next];
}

function decoder(source: Source, { autoencoders, has, turns, H, Z, D }: Shape): Uint8Array {
  const g = new Layers('decoder', source);
  const [previous, target] = ['previous', 'target'].map((name) => g.input(name, 'int32', ['batch']));
  const latent = g.input('latent', 'float32', ['batch', Z]);
  const [output, cell] = g.split(g.input('state', 'float32', ['batch', 2 * H]), [H, H], 1);
  const read = enlarge(g, latent, Z);
  const join = (...parts: string[]): string => g.op('Concat', parts, { axis: 1 });

  const steps = autoencoders.map((name) => {
    const gates = g.sum(
      g.dense(`${name}.decoder`, join(g.embed(`${name}.embedding`, previous), read)),
      g.linear(output, `${name}.decoder.recurrent`),
      ...(has('style.decoder') ? [g.embed(`${name}.style.decoder`, target)] : []),
    );
    const next = lstmCell(g, gates, cell, H);
    return {
      state: join(...next),
      features: has('words.table') ? next[0] : g.dense(`${name}.projection`, join(next[0], read)),
    };
  });
  g.output(
    'next_state',
    ofStyle(
      g,
      target,
      steps.map(({ state }) => state),
    ),
    'float32',
    ['batch', 2 * H],
  );
  g.output(
    'features',
    ofStyle(
      g,
      target,
      steps.map(({ features }) => features),
    ),
    'float32',
    ['batch', D],
  );
  if (turns) {
    // The last position of a full circle is one notch back.
    const { dims, data } = rows(turns, turns.dims[0] - 1, turns.dims[0]);
    g.output('next_latent', turn(g, latent, g.constant(data, dims), Z), 'float32', ['batch', Z]);
  }
  return g.build();
}

function words(source: Source, { autoencoders, has, D }: Shape): Uint8Array {
  const g = new Layers('words', source);
  const features = g.input('features', 'float32', ['batch', D]);
  const target = g.input('target', 'int32', ['batch']);
  const table = has('words.table') ? 'words.table' : 'embedding';
  const logits = autoencoders.map((name) =>
    g.op('Gemm', [features, g.weight(`${name}.${table}`), g.weight(`${name}.words.bias`)], { transB: 1 }),
  );
  const [size] = source.weights[`${autoencoders[0]}.words.bias`].dims;
  g.output('logits', g.op('LogSoftmax', [ofStyle(g, target, logits)]), 'float32', ['batch', size]);
  return g.build();
}

export function caeGraphs(source: Source): RewriterGraphs {
  const shape = shapeOf(source);
  return {
    encoder: encoder(source, shape),
    ...(shape.generators && { generator: generator(source, shape) }),
    decoder: decoder(source, shape),
    words: words(source, shape),
  };
}
