/** Once a search has read this many entries, it leaves out the query's remaining words: the commonest, which weigh least. */
const ENTRIES_READ = 20_000;

/** Finds the sentence with the highest cosine to a query, over words weighted by their inverse document frequency. */
export class Retriever {
  /** For each word, the sentences that hold it. */
  private readonly holders: number[][];
  private readonly norms: Float32Array;
  private readonly overlaps: Float32Array;

  constructor(sentences: readonly (readonly number[])[], words: number) {
    this.holders = Array.from({ length: words }, () => []);
    sentences.forEach((sentence, index) => new Set(sentence).forEach((word) => this.holders[word].push(index)));
    this.overlaps = new Float32Array(sentences.length);
    const squares = new Float32Array(sentences.length);
    for (const holders of this.holders) {
      const square = this.squaredWeight(holders);
      for (const index of holders) squares[index] += square;
    }
    this.norms = squares.map(Math.sqrt);
  }

  /** The first of the nearest sentences. If none shares a word, the one with the least in it; -1 if there are none at all. */
  nearest(query: readonly number[]): number {
    const { overlaps, norms } = this;
    const lists = [...new Set(query)].map((word) => this.holders[word]).sort((a, b) => a.length - b.length);
    const touched: number[] = [];
    let read = 0;
    for (const holders of lists) {
      if (read > ENTRIES_READ) break;
      read += holders.length;
      const square = this.squaredWeight(holders);
      for (const index of holders) {
        if (overlaps[index] === 0) touched.push(index);
        overlaps[index] += square;
      }
    }
    if (touched.length === 0) return norms.indexOf(norms.reduce((least, norm) => Math.min(least, norm), Infinity));

    let [best, highest] = [-1, 0];
    for (const index of touched) {
      const cosine = overlaps[index] / norms[index];
      if (cosine > highest || (cosine === highest && index < best)) [best, highest] = [index, cosine];
      overlaps[index] = 0;
    }
    return best;
  }

  private squaredWeight(holders: readonly number[]): number {
    return Math.log(1 + this.overlaps.length / holders.length) ** 2;
  }
}
