/**
 * Corpus BLEU as Moses' multi-bleu.perl defines it: clipped 1- to 4-gram precisions, no smoothing,
 * and a brevity penalty from the reference that is closest in length (the shorter one on a tie).
 */

const ORDER = 4;
const HYPOTHESIS_LENGTH = 2 * ORDER;
const REFERENCE_LENGTH = HYPOTHESIS_LENGTH + 1;

/** Matches for each order, then n-grams for each order, then the two lengths. Lines add up. */
export type BleuCounts = number[];
export const BLEU_COUNTS = REFERENCE_LENGTH + 1;

function countNgrams(tokens: string[], order: number): Map<string, number> {
  const counts = new Map<string, number>();
  for (let start = 0; start + order <= tokens.length; start++) {
    const ngram = tokens.slice(start, start + order).join(' ');
    counts.set(ngram, (counts.get(ngram) ?? 0) + 1);
  }
  return counts;
}

function closestLength(length: number, references: string[][]): number {
  const byCloseness = (a: number, b: number): number => Math.abs(a - length) - Math.abs(b - length) || a - b;
  return references.map((reference) => reference.length).sort(byCloseness)[0] ?? 0;
}

/** What one line adds to the corpus score. */
export function bleuCounts(hypothesis: string[], references: string[][]): BleuCounts {
  const counts: BleuCounts = new Array<number>(BLEU_COUNTS).fill(0);
  for (let order = 1; order <= ORDER; order++) {
    const allowed = references.map((reference) => countNgrams(reference, order));
    let matches = 0;
    for (const [ngram, count] of countNgrams(hypothesis, order)) {
      matches += Math.min(count, Math.max(0, ...allowed.map((each) => each.get(ngram) ?? 0)));
    }
    counts[order - 1] = matches;
    counts[ORDER + order - 1] = Math.max(0, hypothesis.length - order + 1);
  }
  counts[HYPOTHESIS_LENGTH] = hypothesis.length;
  counts[REFERENCE_LENGTH] = closestLength(hypothesis.length, references);
  return counts;
}

/** BLEU, 0 to 100, of the lines whose counts are given. */
export function bleuFromCounts(lines: BleuCounts[]): number {
  const totals = new Float64Array(BLEU_COUNTS);
  for (const line of lines) {
    for (let index = 0; index < BLEU_COUNTS; index++) totals[index] += line[index];
  }
  let logPrecision = 0;
  for (let order = 0; order < ORDER; order++) {
    if (totals[order] === 0) return 0;
    logPrecision += Math.log(totals[order] / totals[ORDER + order]) / ORDER;
  }
  const logBrevity = Math.min(0, 1 - totals[REFERENCE_LENGTH] / totals[HYPOTHESIS_LENGTH]);
  return 100 * Math.exp(logBrevity + logPrecision);
}

/** BLEU, 0 to 100. `references[line]` lists the references of `hypotheses[line]`. */
export function corpusBleu(hypotheses: string[][], references: string[][][]): number {
  if (hypotheses.length !== references.length) {
    throw new Error(`BLEU got ${hypotheses.length} lines and references for ${references.length}.`);
  }
  return bleuFromCounts(hypotheses.map((tokens, line) => bleuCounts(tokens, references[line])));
}
