import { END } from '../text/vocabulary.js';
import { ints, padded, Scratch, takeRows, type Network, type Value, type Values } from './graph.js';
import type { Request } from './types.js';

const NEXT = 'next_';

/** The `tokens` and `lengths` inputs: each sentence is followed by END, which its length counts. */
export function sentenceFeeds(sentences: readonly ArrayLike<number>[], width?: (longest: number) => number): Values {
  const lengths = sentences.map((sentence) => sentence.length + 1);
  const longest = Math.max(...lengths);
  const tokens = padded(sentences, width?.(longest) ?? longest);
  lengths.forEach((length, row) => (tokens.data[row * tokens.dims[1] + length - 1] = END));
  return { tokens, lengths: ints(lengths) };
}

/** One row of a matrix, without copying. */
export function rowOf({ data, dims }: Value, row: number): Float32Array {
  return data.subarray(row * dims[1], (row + 1) * dims[1]) as Float32Array;
}

/** A batch on its way through the decoder. It starts with one row for each request. */
export class Decoding {
  /** The decoder's last outputs. */
  private outputs: Values = {};
  /** The request that each row serves. */
  private owners: readonly number[];
  /** How many steps the last run took for each row. */
  private steps = 1;
  /** The feeds as they were at the start, with one row for each request. */
  private readonly first: Values;
  private readonly scratch = new Scratch();

  private constructor(
    private readonly network: Network,
    /** What the decoder reads at each step: the encoder's outputs and the styles. */
    private readonly feeds: Values,
  ) {
    this.owners = [...feeds.target.data.keys()];
    this.first = { ...feeds };
  }

  static async start(network: Network, requests: readonly Request[]): Promise<Decoding> {
    const source = ints(requests.map((request) => request.source));
    const target = ints(requests.map((request) => request.target));
    const sentences = requests.map((request) => request.tokens);
    const feeds = { source, target };
    Object.assign(feeds, await network.encoder.run({ ...feeds, ...sentenceFeeds(sentences, network.width) }));
    Object.assign(feeds, await network.generator?.run(feeds));
    return new Decoding(network, feeds);
  }

  /**
   * `previous` is each row's last token (PAD at the start) and `cursor` its first source position not yet passed.
   * A copy decoder answers with `gate` [rows, 1] and `pointer` [rows, source].
   * Where the network takes drafts, both may hold several steps for each row. Each step is then a row of the outputs.
   */
  async step(previous: readonly number[], cursor: readonly number[]): Promise<Values> {
    this.steps = previous.length / this.owners.length;
    this.outputs = await this.network.decoder.run({ ...this.feeds, previous: ints(previous), cursor: ints(cursor) });
    for (const [name, value] of Object.entries(this.outputs)) {
      if (name.startsWith(NEXT)) this.feeds[name.slice(NEXT.length)] = value;
    }
    return this.outputs;
  }

  /** The last step's word scores for some rows of its outputs, in rising order: [rows.length, words]. */
  async logits(rows: readonly number[]): Promise<Value> {
    const { features } = this.outputs;
    const feeds = {
      features: rows.length === features.dims[0] ? features : takeRows(features, rows),
      target: takeRows(this.first.target, this.ownersOf(rows)),
    };
    return (await this.network.words.run(feeds)).logits;
  }

  /** Goes on with these rows of the last outputs, which may repeat. */
  select(rows: readonly number[]): void {
    const owners = this.ownersOf(rows);
    const sameOwners = owners.length === this.owners.length && owners.every((owner, row) => owner === this.owners[row]);
    for (const [name, value] of Object.entries(this.feeds)) {
      if (NEXT + name in this.outputs) this.feeds[name] = takeRows(value, rows);
      else if (!sameOwners) this.feeds[name] = this.scratch.take(name, this.first[name], owners);
    }
    this.owners = owners;
  }

  private ownersOf(rows: readonly number[]): number[] {
    return rows.map((row) => this.owners[Math.floor(row / this.steps)]);
  }
}
