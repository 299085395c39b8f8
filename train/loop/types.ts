import type { Figures, Progress } from '../checkpoint/checkpoint.js';
import type { ConfigRequest } from '../config/resolve.js';
import type { CorpusOptions } from '../data/options.js';
import type { EngineName } from '../engine/engine.js';

export type Stage = keyof Progress['steps'];

export interface TrainRequest extends ConfigRequest {
  corpus: string;
  corpusOptions?: CorpusOptions;
  /** Decides the splits that the corpus lacks, in place of the run's seed. */
  splitSeed?: number;
  out: string;
  /** A table of aligned examples. */
  pairs?: string;
  /** An earlier run, a checkpoint's file or a shipped model, to fine-tune. */
  init?: string;
  minutes?: number;
  /** When the minutes began to count, by `performance.now()`. The default is the call. */
  started?: number;
  steps?: number;
  engine?: EngineName | 'auto';
  threads?: number;
  resume?: boolean;
  overwrite?: boolean;
  /** Saves and stops after the current step. */
  signal?: AbortSignal;
  report?: Reporter;
  /** Called with the best checkpoint's path at the end, while the folder is still held. */
  finish?(best: string): Promise<void>;
}

interface Moment {
  /** Steps of all stages so far. */
  step: number;
  seconds: number;
  stage: Stage;
}

/** Means over the steps since the event before. */
export interface StepEvent extends Moment {
  type: 'step';
  losses: Record<string, number>;
  learningRate: number;
  sentencesPerSecond: number;
  /** How much of the run is done, from 0 to 1. */
  fraction: number;
  /** Absent until there is something to estimate it from. */
  secondsLeft?: number;
  /** The time that this process has spent inside steps. */
  stepSeconds: number;
  megabytes: number;
}

export interface Sample {
  to: string;
  source: string;
  output: string;
}

export interface ValidationEvent extends Moment, Figures {
  type: 'validation';
  best: boolean;
  samples: Sample[];
}

export type TrainEvent = StepEvent | ValidationEvent | { type: 'note' | 'warning'; text: string };
export type Reporter = (event: TrainEvent) => void;

export interface Outcome {
  /** `diverged`: a loss or a weight was not finite. */
  end: 'finished' | 'interrupted' | 'diverged';
  /** The dev figures of the best checkpoint. */
  best?: Figures;
  progress: Progress;
}
