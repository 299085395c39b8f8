import { z } from 'zod';
import { count, rate, weight, type Settings } from '../config/schema.js';
import type { CorpusSize } from '../method.js';

/** docs/training.md explains each. */
export const sastSettings = z.strictObject({
  embedding: count,
  /** In each direction. The decoder has twice as many units. */
  hidden: count,
  tied: z.boolean(),
  /** The copy gate, and with it the span warm-up and self-teaching in place of the paper's noise and three losses. */
  copy: z.boolean(),
  writable: z.number().int().min(8),
  syntax: z.boolean(),
  dropout: rate,
  wordDrop: rate,
  shuffle: weight,
  temperature: z.number().positive(),
  discrimination: weight,
  backTranslation: weight,
  consistency: weight,
  beam: z.number().int().min(1).max(32),
  teaching: weight,
});

export type SastSettings = z.infer<typeof sastSettings>;
type Preset = Settings<SastSettings>;

const between = (least: number, value: number, most: number): number =>
  Math.min(most, Math.max(least, Math.round(value)));

/** Section 4.2 of the paper. */
function paper(size: CorpusSize): Preset {
  return {
    data: { vocabulary: 10_000, minCount: size.sentences < 5000 ? 1 : 2, maxTokens: 40, targets: [] },
    classifier: { embedding: 128, widths: [3, 4, 5], filters: 100, steps: 3000 },
    model: {
      embedding: 128,
      hidden: 256,
      tied: false,
      copy: false,
      writable: 2048,
      syntax: true,
      dropout: 0,
      wordDrop: 0.1,
      shuffle: 3,
      temperature: 0.5,
      discrimination: 0.1,
      backTranslation: 1,
      consistency: 0.005,
      beam: 5,
      teaching: 1,
    },
    // A step takes the paper's 32 sentences from each style.
    training: {
      batch: Math.min(4096, 32 * size.styles),
      steps: 80_000,
      warmUpShare: 0.25,
      warmUpRate: 1e-3,
      mainRate: 1e-3,
      schedule: 'constant',
      clip: 5,
      pairShare: 'auto',
    },
    validation: { times: 60, sentences: 1000, accuracyFloor: 95 },
    rerank: { model: 0.5, style: 2.5, residue: 0.7, fluency: 0.6, content: 2 },
  };
}

function small(size: CorpusSize): Preset {
  const base = paper(size);
  return {
    ...base,
    data: { ...base.data, vocabulary: 5000 },
    classifier: { embedding: 48, widths: [1, 2, 3, 5], filters: 32, steps: between(150, size.sentences / 50, 1200) },
    model: { ...base.model, hidden: 128, tied: true },
    training: {
      ...base.training,
      batch: 64,
      steps: between(400, size.sentences / 3, 8000),
      warmUpShare: 0.45,
      warmUpRate: 2e-3,
      schedule: 'linear',
      clip: 2,
    },
    validation: { times: 10, sentences: 600, accuracyFloor: 90 },
  };
}

function fast(size: CorpusSize): Preset {
  const base = small(size);
  const [tiny, large] = [size.sentences < 5000, size.sentences > 100_000];
  return {
    ...base,
    data: { ...base.data, vocabulary: 10_000 },
    model: {
      ...base.model,
      ...(tiny ? { embedding: 48, hidden: 48 } : { embedding: 96, hidden: 80 }),
      copy: true,
      dropout: large ? 0.05 : 0.2,
      wordDrop: 0.02,
      beam: 6,
      teaching: 1.5,
    },
    training: {
      ...base.training,
      batch: tiny ? 48 : 96,
      steps: between(600, size.sentences / 10, 10_000),
      warmUpShare: 0.5,
      warmUpRate: tiny ? 5e-3 : 3e-3,
      mainRate: tiny ? 2e-3 : 1.5e-3,
    },
    validation: { ...base.validation, accuracyFloor: 95 },
    // More weight on style scores higher, by teaching the model to put one strong word into every sentence.
    rerank: { model: 0.8, style: 3, residue: 0.7, fluency: 0.8, content: 3 },
  };
}

export const sastPresets: Record<string, (size: CorpusSize) => Preset> = {
  fast,
  small,
  paper,
  // The paper has one setting for both of its corpora. These two only make room for more words and longer sentences.
  'paper-gyafc': (size) => ({ ...paper(size), data: { ...paper(size).data, vocabulary: 20_000, maxTokens: 50 } }),
  'paper-yahoo': (size) => ({ ...paper(size), data: { ...paper(size).data, vocabulary: 30_000, maxTokens: 50 } }),
};
