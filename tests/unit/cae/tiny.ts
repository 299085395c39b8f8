import { caeWeights } from '../../../train/cae/model.js';
import { resolveConfig } from '../../../train/config/resolve.js';
import { Random } from '../../../train/random.js';

export const WORDS = 40;

/** Style 0 first. The encoder reads `source`, and the decoder writes `tokens`. */
export const EXAMPLES = [
  { style: 0, tokens: [3, 4, 5], source: [3, 9, 5] },
  { style: 0, tokens: [6, 1, 7, 7, 30], source: [6, 1, 7, 30] },
  { style: 1, tokens: [8], source: [8] },
  { style: 1, tokens: [3, 9, 5, 4], source: [3, 4, 5, 4, 11] },
];

/** A preset at a tiny size. No trained weight is left at zero, where it would hide a mistake. */
export function tinyCae(preset, model = {}) {
  const settings = Object.entries({ embedding: 4, hidden: 6, latent: 16, ...model });
  const overrides = new Map(settings.map(([key, value]) => [`model.${key}`, value]));
  const config = resolveConfig({ method: 'cae', preset, overrides }, { sentences: 100, styles: 2 });
  const random = new Random('tiny');
  const fresh = caeWeights(config.model, { words: WORDS, styles: 2, tags: 0 }, random);
  const shaken = Object.entries(fresh).map(([name, { dims, data }]) => [
    name,
    { dims, data: name.endsWith('turns') ? data : data.map((x) => x + 0.6 * (random.next() - 0.5)) },
  ]);
  return { config, settings: config.model, fresh, weights: Object.fromEntries(shaken) };
}
