import { beam } from '../decode/beam.js';
import { classify } from '../decode/classify.js';
import { Fluency } from '../decode/fluency.js';
import type { Network } from '../decode/graph.js';
import { greedy } from '../decode/greedy.js';
import { rerank } from '../decode/rerank.js';
import type { Hypothesis, Request } from '../decode/types.js';
import type { Sessions } from '../devices/sessions.js';
import type { Bundle } from '../load/bundle.js';
import type { Manifest } from '../manifest.js';
import { isWritable } from '../text/align.js';
import { FIRST_WORD } from '../text/vocabulary.js';
import type { Settings } from './settings.js';

/** The most rows, and the most tokens with padding, that a graph is given at once. */
const BATCH_ROWS = 128;
const BATCH_TOKENS = 4096;

/** Classification and decoding for any number of sentences, in batches of like length. */
export class Search {
  private readonly manifest: Manifest;
  private readonly copyOnly: number[] = [];
  /** Parsed when a beam first needs it. */
  private fluency: Fluency | Uint8Array;

  constructor(
    { manifest, vocabulary, files }: Bundle,
    private readonly sessions: Sessions,
  ) {
    this.manifest = manifest;
    this.fluency = files.get(manifest.fluency)!;
    vocabulary.words.forEach((word, index) => isWritable(word) || this.copyOnly.push(FIRST_WORD + index));
  }

  classify(sentences: number[][], signal?: AbortSignal): Promise<Float32Array[]> {
    return this.inBatches(sentences, (ids) => ids.length, 1, signal, classify);
  }

  /** Each request's hypotheses, best first. */
  decode(requests: Request[], { width, strength, signal }: Settings): Promise<Hypothesis[][]> {
    const options = { strength, signal, copyOnly: this.copyOnly };
    const search = async (network: Network, batch: Request[]): Promise<Hypothesis[][]> => {
      if (width === 1) return (await greedy(network, batch, options)).map((best) => [best]);
      const found = await beam(network, batch, width, options);
      if (!(this.fluency instanceof Fluency)) this.fluency = Fluency.parse(this.fluency);
      return rerank(network, this.fluency, this.manifest.decoding.rerank, batch, found, strength);
    };
    return this.inBatches(requests, ({ tokens }) => tokens.length, width, signal, search);
  }

  /** Each batch queues anew, so that a short call is not kept waiting behind the whole of a long one. */
  private async inBatches<Item, Result>(
    items: readonly Item[],
    lengthOf: (item: Item) => number,
    rowsEach: number,
    signal: AbortSignal | undefined,
    run: (network: Network, batch: Item[]) => Promise<Result[]>,
  ): Promise<Result[]> {
    const lengths = items.map(lengthOf);
    const order = lengths.map((_, index) => index).sort((a, b) => lengths[b] - lengths[a]);
    const results = new Array<Result>(items.length);
    for (let from = 0; from < order.length;) {
      const size = Math.ceil(Math.min(BATCH_ROWS, BATCH_TOKENS / lengths[order[from]]) / rowsEach);
      const indexes = order.slice(from, (from += size));
      const batch = indexes.map((index) => items[index]);
      const answers = await this.sessions.use((network) => {
        signal?.throwIfAborted();
        return run(network, batch);
      });
      indexes.forEach((index, row) => (results[index] = answers[row]));
    }
    return results;
  }
}
