import { z } from 'zod';

export const count = z.number().int().min(1);
export const share = z.number().min(0).max(1);
export const weight = z.number().min(0);
export const rate = z.number().min(0).max(0.9);

/** The settings that every method has. docs/training.md explains each. */
export const commonSettings = z.strictObject({
  data: z.strictObject({
    vocabulary: count,
    minCount: count,
    maxTokens: z.number().int().min(2).max(200),
    /** The styles to offer. Empty offers all. */
    targets: z.array(z.string()),
  }),
  classifier: z.strictObject({ embedding: count, widths: z.array(count).min(1), filters: count, steps: count }),
  training: z.strictObject({
    batch: z.number().int().min(4).max(4096),
    steps: count,
    warmUpShare: share,
    warmUpRate: z.number().positive(),
    mainRate: z.number().positive(),
    schedule: z.enum(['constant', 'linear']),
    clip: z.number().positive(),
    pairShare: z.union([share, z.literal('auto')]),
  }),
  validation: z.strictObject({ times: count, sentences: count, accuracyFloor: z.number().min(0).max(100) }),
  rerank: z.strictObject({ model: weight, style: weight, residue: weight, fluency: weight, content: weight }),
});

export type CommonSettings = z.infer<typeof commonSettings>;

/** `model` holds the method's own settings. */
export type Settings<Model = Record<string, unknown>> = CommonSettings & { model: Model };

export type Config<Model = Record<string, unknown>> = Settings<Model> & {
  method: string;
  preset: string;
  seed: number;
};
