/** A tensor in memory, in row-major order. */
export interface Value {
  readonly dims: readonly number[];
  readonly data: Float32Array | Int32Array;
  /** Set on a value that stays on a device. Its rows are picked with this, and its `data` cannot be read. */
  take?(rows: readonly number[]): Value;
}

export type Values = Record<string, Value>;

/** A function of named tensors, each with the batch as its first axis. It reads only the feeds that it needs. */
export interface Graph {
  run(feeds: Values): Promise<Values>;
}

/** The graphs of a rewriter. docs/formats.md names their inputs and outputs. */
export interface Network {
  readonly copy: boolean;
  readonly encoder: Graph;
  readonly generator?: Graph;
  readonly decoder: Graph;
  readonly words: Graph;
  readonly classifier: Graph;
  /** The width to pad a batch to, where graphs are compiled for fixed shapes. */
  readonly width?: (longest: number) => number;
}

export function ints(values: ArrayLike<number>, dims: readonly number[] = [values.length]): Value {
  return { dims, data: values instanceof Int32Array ? values : Int32Array.from(values) };
}

export function floats(values: ArrayLike<number>, dims: readonly number[] = [values.length]): Value {
  return { dims, data: values instanceof Float32Array ? values : Float32Array.from(values) };
}

/** Rows of different lengths as one int32 matrix, padded with zeros. */
export function padded(rows: readonly ArrayLike<number>[], width: number): Value {
  const data = new Int32Array(rows.length * width);
  rows.forEach((row, index) => data.set(row, index * width));
  return { dims: [rows.length, width], data };
}

export function takeRows(value: Value, rows: readonly number[]): Value {
  if (value.take) return value.take(rows);
  const width = value.data.length / value.dims[0];
  const data = new (value.data instanceof Int32Array ? Int32Array : Float32Array)(rows.length * width);
  rows.forEach((row, index) => data.set(value.data.subarray(row * width, (row + 1) * width), index * width));
  return { dims: [rows.length, ...value.dims.slice(1)], data };
}
