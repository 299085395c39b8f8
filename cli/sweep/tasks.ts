// A sweep's work as plain data, and the files that each piece leaves.
import { join } from 'node:path';
import type { CorpusOptions } from '../../train/data/options.js';
import type { EvaluateOptions } from '../../train/evaluate/evaluate.js';
import { digest } from '../../train/evaluate/judges/cache.js';
import type { Decoding } from '../../train/evaluate/model-system.js';

interface SweepTask {
  name: string;
  folder: string;
  corpus: { path: string; options: CorpusOptions; hash: string };
}

export interface TrainTask extends SweepTask {
  kind: 'train';
  seed: number;
  settings: Record<string, unknown>;
  minutes?: number;
  /** A digest of `identityFile` as it was planned. */
  identity: string;
}

type Scoring = Pick<EvaluateOptions, 'split' | 'to' | 'limit' | 'tokenisation' | 'languageModel' | 'reversePerplexity'>;

/** The judges are trained once, beside the trials, so that every row is scored by the same ones. */
export interface JudgesTask extends SweepTask, Pick<Scoring, 'languageModel'> {
  kind: 'judges';
  cache?: string;
}

export interface EvaluateTask extends SweepTask {
  kind: 'evaluate';
  cache?: string;
  scoring: Scoring & { decodings: Decoding[] };
}

/** What `trainedFile` holds. */
export interface Trained {
  diverged: boolean;
}

export const identityFile = ({ folder }: SweepTask): string => join(folder, 'trial.json');

export const trainedFile = ({ folder }: SweepTask): string => join(folder, 'trained.json');

/** Scoring in another way needs no new training, and leaves the earlier scores. */
export const evaluationFile = ({ folder, name, scoring }: EvaluateTask): string =>
  join(folder, `evaluation-${digest([name, scoring]).slice(0, 12)}.json`);
