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
  /** Whether the copy decoder can take several steps for each row in one run. */
  readonly drafts?: boolean;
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

/** With `room`, an array of the same type that is long enough, the rows are put there and nothing is allocated. */
export function takeRows(value: Value, rows: readonly number[], room?: Value['data']): Value {
  if (value.take) return value.take(rows);
  const { data: source, dims } = value;
  const width = source.length / dims[0];
  const size = rows.length * width;
  const data =
    room && room.length >= size
      ? room.subarray(0, size)
      : new (source instanceof Int32Array ? Int32Array : Float32Array)(size);
  for (let from = 0, to = 1; from < rows.length; from = to++) {
    while (to < rows.length && rows[to] === rows[to - 1] + 1) to++;
    data.set(source.subarray(rows[from] * width, (rows[to - 1] + 1) * width), from * width);
  }
  return { dims: [rows.length, ...dims.slice(1)], data };
}

/** Takes rows into one array for each name, which the next call with that name overwrites. New memory costs more than the copy. */
export class Scratch {
  private readonly rooms = new Map<string, Value['data']>();

  take(name: string, value: Value, rows: readonly number[]): Value {
    const room = this.rooms.get(name);
    const taken = takeRows(value, rows, room);
    if (!taken.take && taken.data.length > (room?.length ?? 0)) this.rooms.set(name, taken.data);
    return taken;
  }
}
