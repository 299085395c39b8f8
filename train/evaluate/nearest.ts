import { words } from '../../runtime/src/text/tokenizer.js';

export interface Neighbour {
  /** The place in the indexed texts, or -1 if none shares a token. */
  index: number;
  /** One minus the intersection over the union of the two sets of tokens. */
  distance: number;
}

/** Returns a search for the text that is closest by Jaccard distance (CAE, section 4.4.2). The first wins a tie. */
export function nearestNeighbours(texts: string[]): (query: string) => Neighbour {
  const holders = new Map<string, number[]>();
  const sizes = texts.map((text, index) => {
    const tokens = new Set(words(text));
    for (const token of tokens) {
      if (!holders.has(token)) holders.set(token, []);
      holders.get(token)!.push(index);
    }
    return tokens.size;
  });
  const shared = new Int32Array(texts.length);
  return (query) => {
    const tokens = new Set(words(query));
    shared.fill(0);
    for (const token of tokens) for (const index of holders.get(token) ?? []) shared[index]++;
    let best: Neighbour = { index: -1, distance: 1 };
    for (let index = 0; index < texts.length; index++) {
      if (shared[index] === 0) continue;
      const distance = 1 - shared[index] / (tokens.size + sizes[index] - shared[index]);
      if (distance < best.distance) best = { index, distance };
    }
    return best;
  };
}
