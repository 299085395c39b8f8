// Writes the tables that the runtime's `Fluency` reads: an interpolated Kneser-Ney model (Chen and Goodman 1998).
import { extendKey, NATS, ORDER, styleKey } from '../../runtime/src/decode/fluency.js';
import { PAD } from '../../runtime/src/text/vocabulary.js';
import type { Lexicon } from './lexicon.js';
import type { Ngrams } from './ngrams.js';

const DISCOUNT = 0.75;
/** Each costs 6 bytes. The rarest n-grams are left out to fit, and their probability goes to the back-off. */
const MOST_ENTRIES = 400_000;

const toByte = (probability: number): number => Math.min(255, Math.round(-Math.log(probability) / NATS));

function keptEntries({ index, counts, order }: Ngrams): number[] {
  for (let least = 1; ; least++) {
    const kept: number[] = [];
    for (let entry = 0; entry < index.size; entry++) {
      if (order[entry] === 1 || (order[entry] > 1 && counts[entry] >= least)) kept.push(entry);
    }
    if (kept.length <= MOST_ENTRIES || kept.every((entry) => order[entry] === 1)) return kept;
  }
}

export function fluencyTables(ngrams: Ngrams, lexicon: Lexicon, styles: number): Uint8Array {
  const { index, counts, predecessors, context, shorter, order } = ngrams;
  const words = lexicon.kinds.length;
  const starts = new Set(Array.from({ length: styles }, (_, style) => index.find(extendKey(styleKey(style), PAD))));
  // A shorter n-gram counts the words that it follows. The longest ones, and those that open a sentence, follow none.
  const weight = (entry: number): number =>
    order[entry] === 1 && starts.has(entry) ? 0 : predecessors[entry] || counts[entry];

  const totals = new Float64Array(index.size);
  for (let entry = styles; entry < index.size; entry++) totals[context[entry]] += weight(entry);
  const kept = keptEntries(ngrams);
  const own = (entry: number): number => Math.max(0, weight(entry) - DISCOUNT) / totals[context[entry]];
  const backoffs = new Float64Array(index.size).fill(1);
  for (const entry of kept) backoffs[context[entry]] -= own(entry);

  const probabilities = new Float64Array(index.size).fill(1 / words);
  for (let length = 1; length <= ORDER; length++) {
    for (const entry of kept) {
      if (order[entry] !== length) continue;
      probabilities[entry] = own(entry) + backoffs[context[entry]] * probabilities[shorter[entry]];
    }
  }

  const keys = Uint32Array.from(kept, (entry) => index.keys[entry]).sort();
  const bytes = new Uint8Array(12 + 6 * keys.length + styles * words);
  const header = new Uint32Array(bytes.buffer, 0, 3 + keys.length);
  header.set([keys.length, styles, words]);
  header.set(keys, 3);
  keys.forEach((key, at) => {
    const entry = index.find(key);
    bytes[12 + 4 * keys.length + at] = toByte(probabilities[entry]);
    bytes[12 + 5 * keys.length + at] = toByte(backoffs[entry]);
  });
  const content = bytes.subarray(12 + 6 * keys.length);
  content.set(content.map((_, at) => Math.round(255 * lexicon.content(Math.floor(at / words), at % words))));
  return bytes;
}
