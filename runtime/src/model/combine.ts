import { applyEdits } from '../text/edits.js';
import type { Rewrite } from '../types.js';
import type { Choice } from './rewriter.js';
import { rounded } from './verdict.js';

/** One choice for each piece so far, as a list that runs backwards. */
interface Path {
  readonly score: number;
  readonly choice?: Choice;
  readonly previous?: Path;
}

/** The `most` best rewrites of a text, from the choices for its pieces. `unread` is the confidence with no piece. */
export function combine(input: string, pieces: Choice[][], target: number, most: number, unread: number): Rewrite[] {
  let paths: Path[] = [{ score: 0 }];
  for (const choices of pieces) {
    const longer: Path[] = [];
    for (const previous of paths) {
      for (const choice of choices) longer.push({ score: previous.score + choice.score, choice, previous });
    }
    paths = longer.sort((a, b) => b.score - a.score).slice(0, most);
  }
  const rewrites: Rewrite[] = [];
  for (const last of paths) {
    const chosen: Choice[] = [];
    for (let path = last; path.choice; path = path.previous!) chosen.push(path.choice);
    const edits = chosen.reverse().flatMap((choice) => choice.edits);
    const lowest = chosen.reduce((low, { probabilities }) => Math.min(low, probabilities[target]), 1);
    const text = applyEdits(input, edits);
    if (rewrites.some((other) => other.text === text)) continue;
    rewrites.push({ text, edits, confidence: rounded(chosen.length > 0 ? lowest : unread) });
  }
  return rewrites;
}
