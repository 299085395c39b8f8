// The sweep file. docs/sweeps.md explains each key.
import { z } from 'zod';
import { readJsonObject } from '../../train/config/resolve.js';
import { checkShape } from '../shape.js';

const settings = z.record(z.string(), z.unknown());
const list = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item).min(1);

const schema = z.strictObject({
  description: z.string().optional(),
  corpus: z.string().optional(),
  method: z.string().optional(),
  preset: z.string().optional(),
  steps: z.int().min(1).optional(),
  minutes: z.number().positive().optional(),
  seeds: list(z.int().min(0)).default([1]),
  set: settings.default({}),
  variants: z.record(z.string(), settings).default({}),
  grid: z.record(z.string(), list(z.unknown())).default({}),
  evaluate: z
    .strictObject({
      split: z.enum(['dev', 'test']).default('dev'),
      to: list(z.string()).optional(),
      limit: z.int().min(1).optional(),
      beam: list(z.int().min(1).max(64)).optional(),
      strength: list(z.number().min(0).max(1)).optional(),
      ignorePunctuation: z.boolean().optional(),
      languageModel: z.enum(['gru', 'lstm']).optional(),
      reversePpl: z.boolean().optional(),
    })
    .prefault({}),
});

export type Sweep = z.infer<typeof schema>;

export async function readSweep(path: string): Promise<Sweep> {
  return checkShape(schema, await readJsonObject(path, '{"corpus": "data/yelp", "seeds": [1, 2, 3]}'), path);
}
