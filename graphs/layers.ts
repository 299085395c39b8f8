// What the hand-built graphs share. They do their index arithmetic in float32, which every device runs itself.
import { GraphBuilder } from './builder.js';

export interface Tensor {
  readonly dims: readonly number[];
  readonly data: Float32Array;
}

/** A checkpoint's weights, and how they are to be stored in a graph. */
export interface Source {
  readonly weights: Readonly<Record<string, Tensor>>;
  /** Adds a tensor to the graph, and returns the name of its float32 value. */
  store(graph: GraphBuilder, tensor: Tensor): string;
}

/** A method's graphs. */
export interface RewriterGraphs {
  encoder: Uint8Array;
  generator?: Uint8Array;
  decoder: Uint8Array;
  words: Uint8Array;
}

export function transposed({ dims: [rows, columns], data }: Tensor): Tensor {
  return { dims: [columns, rows], data: data.map((_, at) => data[(at % rows) * columns + Math.floor(at / rows)]) };
}

export function zeros(dims: readonly number[]): Tensor {
  return { dims, data: new Float32Array(dims.reduce((product, size) => product * size, 1)) };
}

/** The rows from `from` up to `to`. */
export function rows({ dims, data }: Tensor, from: number, to: number): Tensor {
  const width = data.length / dims[0];
  return { dims: dims.with(0, to - from), data: data.subarray(from * width, to * width) };
}

/** The tensors' numbers one after another, in the shape `dims`. */
export function joined(dims: readonly number[], tensors: readonly Tensor[]): Tensor {
  const result = zeros(dims);
  tensors.reduce((at, { data }) => (result.data.set(data, at), at + data.length), 0);
  return result;
}

export class Layers extends GraphBuilder {
  constructor(
    name: string,
    private readonly source: Source,
  ) {
    super(name);
  }

  /** A weight by its name, or one that has been rearranged. */
  weight(tensor: string | Tensor): string {
    return this.source.store(this, typeof tensor === 'string' ? this.source.weights[tensor] : tensor);
  }

  /** [B, I] -> [B, O], with the weights `NAME.kernel` and `NAME.bias`. */
  dense(name: string, x: string): string {
    return this.op('Gemm', [x, this.weight(`${name}.kernel`), this.weight(`${name}.bias`)]);
  }

  linear(x: string, kernel: string | Tensor): string {
    return this.op('MatMul', [x, this.weight(kernel)]);
  }

  embed(table: string | Tensor, ids: string): string {
    return this.op('Gather', [this.weight(table), ids]);
  }

  sum(...terms: string[]): string {
    return terms.reduce((sum, term) => this.op('Add', [sum, term]));
  }

  clip(x: string, least: number, most: number): string {
    return this.op('Clip', [x, this.float(least), this.float(most)]);
  }

  unsqueeze(x: string, axis: number): string {
    return this.op('Unsqueeze', [x, this.list([axis])]);
  }

  squeeze(x: string, axis: number): string {
    return this.op('Squeeze', [x, this.list([axis])]);
  }

  /** tokens [B, S] -> 1 inside a sentence and 0 in its padding, whose id is 0. */
  mask(tokens: string): string {
    return this.clip(this.cast(tokens, 'float32'), 0, 1);
  }

  /**
   * ONNX's GRU or LSTM over x [S, B, I], with one direction for each of the layers named. Returns the states
   * [S, directions, B, H] and the last ones [directions, B, H]. Training keeps its gates in ONNX's order.
   * `lengths` may be empty, and `initial` is [directions, B, H].
   */
  recurrent(kind: 'GRU' | 'LSTM', names: readonly string[], x: string, lengths: string, initial?: string): string[] {
    const direction = names.length > 1 ? 'bidirectional' : 'forward';
    const part = (suffix: string): Tensor[] => names.map((name) => this.source.weights[`${name}.${suffix}`]);
    const [[inputs, gates], [hidden]] = [part('kernel')[0].dims, part('recurrent')[0].dims];
    const weights = [
      joined([names.length, gates, inputs], part('kernel').map(transposed)),
      joined([names.length, gates, hidden], part('recurrent').map(transposed)),
    ].map((tensor) => this.weight(tensor));
    const biases = joined(
      [names.length, 2 * gates],
      part('bias').flatMap((bias) => [bias, zeros([gates])]),
    );
    const attributes = { hidden_size: hidden, direction, ...(kind === 'GRU' && { linear_before_reset: 1 }) };
    const inputList = [x, ...weights, this.constant(biases.data, biases.dims), lengths, ...(initial ? [initial] : [])];
    return this.multiple(kind, inputList, 2, attributes);
  }
}
