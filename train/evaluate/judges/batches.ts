/** Batches are padded to one of a few shapes, since an engine compiles each shape. */
const WIDTHS = [6, 8, 10, 12, 14, 16, 20, 24, 32, 48, 64, 128, 256];

export const WIDEST = WIDTHS[WIDTHS.length - 1];

export interface Example {
  /** At most `WIDEST`. */
  ids: number[];
}

export interface Batch<T> {
  /** `rows` of them, or fewer in a width's last batch. */
  examples: T[];
  rows: number;
  width: number;
}

/** Batches of examples of like length, each of about `tokens` tokens with its padding. */
export function batches<T extends Example>(examples: T[], tokens: number): Batch<T>[] {
  const all: Batch<T>[] = [];
  const filling = new Map<number, Batch<T>>();
  for (const example of examples) {
    const width = WIDTHS.find((each) => each >= example.ids.length)!;
    let batch = filling.get(width);
    if (!batch || batch.examples.length === batch.rows) {
      batch = { examples: [], rows: Math.ceil(tokens / width), width };
      filling.set(width, batch);
      all.push(batch);
    }
    batch.examples.push(example);
  }
  return all;
}

/** A value for each row of the batch, with `filler` in the rows that hold no example. */
export function column<T, Cell>({ examples, rows }: Batch<T>, cell: (example: T) => Cell, filler: Cell): Cell[] {
  return Array.from({ length: rows }, (_, row) => (row < examples.length ? cell(examples[row]) : filler));
}

const SCORING_TOKENS = 256;

/** Runs the examples in batches, and gives each one's row of the result, in the examples' order. */
export async function rowsFor<T extends Example>(
  examples: T[],
  run: (batch: Batch<T>) => Promise<Float32Array | Int32Array>,
): Promise<(Float32Array | Int32Array)[]> {
  const results = new Map<T, Float32Array | Int32Array>();
  for (const batch of batches(examples, SCORING_TOKENS)) {
    const data = await run(batch);
    const size = data.length / batch.rows;
    batch.examples.forEach((example, row) => results.set(example, data.subarray(row * size, (row + 1) * size)));
  }
  return examples.map((example) => results.get(example)!);
}
