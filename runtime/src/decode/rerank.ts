import type { RerankWeights } from '../manifest.js';
import { classify } from './classify.js';
import type { Fluency } from './fluency.js';
import type { Network } from './graph.js';
import type { Hypothesis, Request } from './types.js';

/** A word reads well where the words before it make it this much likelier, in nats, than it is anywhere. */
const EXPECTED_FIT = 1.5;
/** The content that each token of shortening costs. Dropping a style word is cheaper than replacing it, and reads worse. */
const SHORTENING = 0.35;
/** The same for a new word that the rewrite has already used, as in "rude , slow and rude". */
const REPETITION = 0.5;

export interface Ranked extends Hypothesis {
  /** The scores that `RerankWeights` weighs. */
  readonly parts: RerankWeights;
}

/** The log probability of each token in a style, and then of END. */
function logProbabilities(fluency: Fluency, style: number, tokens: readonly number[]): number[] {
  return Array.from({ length: tokens.length + 1 }, (_, at) => fluency.logProbability(style, tokens, at));
}

/** Counts only the words that fit badly, so that neither a stock phrase nor the loss of a rare word earns anything. */
function fluencyScore(fluency: Fluency, target: number, tokens: readonly number[], inTarget: number[]): number {
  const fits = tokens.map((token, at) => inTarget[at] - fluency.logPrior(target, token) - EXPECTED_FIT);
  return fits.reduce((sum, fit) => sum + Math.min(0, fit), Math.min(0, inTarget[tokens.length] + 1));
}

/** The classifier is content once one clause has flipped. This finds the words that still read as the source's style. */
function residueScore(fluency: Fluency, source: number, tokens: readonly number[], inTarget: number[]): number {
  const odds = logProbabilities(fluency, source, tokens).map((inSource, at) => inTarget[at] - inSource);
  return tokens.reduce((sum, token, at) => {
    const evidence = odds[at] + ((odds[at - 1] ?? 0) + odds[at + 1]) / 2;
    return sum + (1 - fluency.contentOf(source, token)) ** 3 * Math.min(0, evidence + 1);
  }, 0);
}

function contentScore(fluency: Fluency, request: Request, tokens: readonly number[]): number {
  const lost = [...request.tokens];
  let score = -SHORTENING * Math.max(0, lost.length - tokens.length);
  tokens.forEach((token, place) => {
    const at = lost.indexOf(token);
    if (at >= 0) lost.splice(at, 1);
    else score -= fluency.contentOf(request.target, token) + (tokens.indexOf(token) < place ? REPETITION : 0);
  });
  return lost.reduce((sum, token) => sum - fluency.contentOf(request.source, token), score);
}

/** Orders each request's candidates by a weighted sum of likelihood, style, fluency and content kept, best first. */
export async function rerank(
  network: Network,
  fluency: Fluency,
  weights: RerankWeights,
  requests: readonly Request[],
  candidates: readonly (readonly Hypothesis[])[],
  strength = 0.5,
): Promise<Ranked[][]> {
  const sentences = candidates.flat().map(({ tokens }) => tokens);
  const probabilities = await classify(network, sentences);
  const push = 4 ** (2 * strength - 1);
  let row = 0;
  return requests.map((request, index) => {
    const ranked = candidates[index].map((candidate) => {
      const inTarget = logProbabilities(fluency, request.target, candidate.tokens);
      const parts = {
        model: candidate.score,
        style: Math.log(probabilities[row++][request.target] + 1e-6),
        residue: residueScore(fluency, request.source, candidate.tokens, inTarget),
        fluency: fluencyScore(fluency, request.target, candidate.tokens, inTarget),
        content: contentScore(fluency, request, candidate.tokens),
      };
      const score =
        weights.model * parts.model +
        push * (weights.style * parts.style + weights.residue * parts.residue) +
        weights.fluency * parts.fluency +
        weights.content * parts.content;
      return { ...candidate, score, parts };
    });
    return ranked.sort((a, b) => b.score - a.score);
  });
}
