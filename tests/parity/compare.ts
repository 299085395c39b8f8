import { expect } from 'vitest';
import type { Hypothesis, Request } from '../../runtime/src/decode/types.js';
import { END } from '../../runtime/src/text/vocabulary.js';
import type { Findings, Step } from './probe.js';

export const TOLERANCE = 1e-4;

const numbers = ({ probabilities, steps }: Findings): number[] =>
  [probabilities, steps.flat().map(({ logits, gate, pointer }) => [logits, gate, pointer])].flat(3);

export function largestDifference(found: Findings, reference: Findings): number {
  const [ours, theirs] = [numbers(found), numbers(reference)];
  expect(ours.length).toBe(theirs.length);
  return ours.reduce((most, value, at) => Math.max(most, Math.abs(value - theirs[at])), 0);
}

/** By how much the reference told two greedy rewrites apart at the move where they part. It is 0 if they never do. */
export function margin(request: Request, steps: Step[], ...rewrites: [Hypothesis, Hypothesis]): number {
  for (const [at, { cursor, logits, gate, pointer }] of steps.entries()) {
    const [one, other] = rewrites.map(({ tokens, origins }) => ({
      token: tokens[at] ?? END,
      origin: origins ? (origins[at] ?? request.tokens.length) : -1,
    }));
    if (one.token === other.token && one.origin === other.origin) continue;
    if (one.origin < 0 !== other.origin < 0) return Math.abs(gate[0]);
    const score = ({ token, origin }) => (origin < 0 ? logits[token] : pointer[origin - cursor]);
    return Math.abs(score(one) - score(other));
  }
  return 0;
}

/** The scores agree, and the tokens are the same unless the reference's own scores show a tie. */
export function expectParity(found: Findings, reference: Findings, requests: Request[]): void {
  expect(largestDifference(found, reference)).toBeLessThan(TOLERANCE);
  requests.forEach((request, at) => {
    const parted = margin(request, reference.steps[at], reference.greedy[at], found.greedy[at]);
    expect(parted, `the greedy rewrite of sentence ${at}`).toBeLessThan(2 * TOLERANCE);
    // A beam's score sums its moves, so another best rewrite passes only if it ties.
    const { score, tokens } = reference.beam[at];
    const apart = Math.abs(found.beam[at].score - score);
    expect(apart, `the beam's rewrite of sentence ${at}`).toBeLessThan(TOLERANCE * (tokens.length + 1));
  });
}
