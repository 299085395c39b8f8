import { TstError } from '../../runtime/src/errors.js';
import type { Method } from '../method.js';
import { caeRewriter, caeWeights } from './model.js';
import { caePresets, caeSettings, type CaeSettings } from './settings.js';
import { caeSteps } from './steps.js';

export const cae: Method<CaeSettings> = {
  settings: caeSettings,
  presets: caePresets,
  defaultPreset: 'fast',
  usesTags: () => false,
  weights: caeWeights,
  rewriter: caeRewriter,
  steps: caeSteps,

  check({ training }, { styles }, hasPairs) {
    if (styles !== 2) {
      throw new TstError(
        `CAE learns between two styles, and the corpus has ${styles}. ` +
          'Train a model for each pair with --styles A,B, or one for all with --method sast.',
      );
    }
    if (hasPairs) throw new TstError('CAE cannot learn from aligned examples. Leave them out, or use --method sast.');
    if (training.batch % 2 !== 0) {
      throw new TstError(
        `training.batch is ${training.batch}, but CAE takes half from each style. Give an even number.`,
      );
    }
  },
};
