import { Random } from '../random.js';
import { BLEU_COUNTS, bleuFromCounts, type BleuCounts } from './bleu.js';
import type { Surprise } from './judges/language-model.js';

/** What was measured on one rewrite. */
export interface LineMeasures {
  /** Whether each classifier took it for the target style. */
  textCnn: boolean;
  fastText: boolean;
  unchanged: boolean;
  surprise: Surprise;
  againstSource: BleuCounts;
  /** Missing where the line has no reference. */
  againstReferences?: BleuCounts;
}

/** All but the perplexity run from 0 to 100. */
export interface Metrics {
  accuracy: number;
  fastTextAccuracy: number;
  /** Null without references. */
  bleu: number | null;
  selfBleu: number;
  /** Of `accuracy` and `bleu`, or of `accuracy` and `selfBleu` without references. */
  geometricMean: number;
  perplexity: number;
  unchanged: number;
}

export interface Scores extends Metrics {
  lines: number;
  /** 95% bootstrap intervals. */
  intervals: Partial<Record<keyof Metrics, [number, number]>>;
}

export const RESAMPLES = 1000;

/** A line as numbers that add up over lines, so that a resample costs one sum. */
function tally(line: LineMeasures): Float64Array {
  const { textCnn, fastText, unchanged, surprise, againstSource, againstReferences } = line;
  return Float64Array.from([
    ...[1, +textCnn, +fastText, +unchanged, surprise.nats, surprise.tokens],
    ...againstSource,
    ...(againstReferences ?? againstSource.map(() => 0)),
  ]);
}

function metricsOf(tallies: Float64Array[], referenced: boolean): Metrics {
  const total = new Float64Array(tallies[0].length);
  for (const line of tallies) {
    for (let index = 0; index < total.length; index++) total[index] += line[index];
  }
  const [lines, textCnn, fastText, unchanged, nats, tokens, ...counts] = total;
  const accuracy = (100 * textCnn) / lines;
  const selfBleu = bleuFromCounts([counts.slice(0, BLEU_COUNTS)]);
  const bleu = referenced ? bleuFromCounts([counts.slice(BLEU_COUNTS)]) : null;
  return {
    accuracy,
    fastTextAccuracy: (100 * fastText) / lines,
    bleu,
    selfBleu,
    geometricMean: Math.sqrt(accuracy * (bleu ?? selfBleu)),
    perplexity: Math.exp(nats / tokens),
    unchanged: (100 * unchanged) / lines,
  };
}

/** The seed is fixed, so every system is resampled on the same lines. */
export function scoreLines(lines: LineMeasures[], referenced: boolean): Scores {
  const tallies = lines.map(tally);
  const metrics = metricsOf(tallies, referenced);
  const random = new Random(1);
  const resampled = Array.from({ length: RESAMPLES }, () =>
    metricsOf(
      tallies.map(() => tallies[random.below(tallies.length)]),
      referenced,
    ),
  );
  const intervals: Scores['intervals'] = {};
  for (const key of Object.keys(metrics) as (keyof Metrics)[]) {
    if (metrics[key] === null) continue;
    const sorted = Float64Array.from(resampled, (sample) => sample[key]!).sort();
    intervals[key] = [sorted[0.025 * RESAMPLES], sorted[0.975 * RESAMPLES - 1]];
  }
  return { lines: lines.length, ...metrics, intervals };
}
