import type { RerankWeights } from '../manifest.js';
import { classify } from './classify.js';
import type { Fluency } from './fluency.js';
import type { Network } from './graph.js';
import type { Hypothesis, Request } from './types.js';

/** A word less surprising than this, in nats, costs nothing: a stock phrase earns no reward, and length no penalty. */
const EXPECTED_SURPRISE = 2.5;

export interface Ranked extends Hypothesis {
  /** The scores that `RerankWeights` weighs. */
  readonly parts: RerankWeights;
}

function fluencyScore(fluency: Fluency, style: number, tokens: readonly number[]): number {
  let score = 0;
  for (let at = 0; at <= tokens.length; at++) {
    score += Math.min(0, fluency.logProbability(style, tokens, at) + EXPECTED_SURPRISE);
  }
  return score;
}

function contentScore(fluency: Fluency, request: Request, tokens: readonly number[]): number {
  const lost = [...request.tokens];
  let score = 0;
  for (const token of tokens) {
    const at = lost.indexOf(token);
    if (at < 0) score -= fluency.contentOf(request.target, token);
    else lost.splice(at, 1);
  }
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
  const styleWeight = weights.style * 4 ** (2 * strength - 1);
  let row = 0;
  return requests.map((request, index) => {
    const ranked = candidates[index].map((candidate) => {
      const parts = {
        model: candidate.score,
        style: Math.log(probabilities[row++][request.target] + 1e-6),
        fluency: fluencyScore(fluency, request.target, candidate.tokens),
        content: contentScore(fluency, request, candidate.tokens),
      };
      const score =
        weights.model * parts.model +
        styleWeight * parts.style +
        weights.fluency * parts.fluency +
        weights.content * parts.content;
      return { ...candidate, score, parts };
    });
    return ranked.sort((a, b) => b.score - a.score);
  });
}
