// From a sweep to its tasks. Whatever can be checked without training is checked here.
import { mkdir, readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { flatten, resolveConfig } from '../../train/config/resolve.js';
import type { Config } from '../../train/config/schema.js';
import type { Corpus } from '../../train/data/corpus.js';
import { loadCorpus } from '../../train/data/load.js';
import type { CorpusOptions } from '../../train/data/options.js';
import { quoted } from '../../train/data/wording.js';
import { styleIndex } from '../../train/evaluate/directions.js';
import { digest } from '../../train/evaluate/judges/cache.js';
import { methodNamed } from '../../train/methods.js';
import { publish, published } from '../queue/files.js';
import { writing } from '../writing.js';
import type { Sweep } from './file.js';
import { expand, type Point } from './grid.js';
import { identityFile, type EvaluateTask, type JudgesTask, type TrainTask } from './tasks.js';

export interface Trial {
  point: string;
  train: TrainTask;
  evaluate: EvaluateTask;
  /** All that decides the model, by dotted key. */
  identity: Record<string, unknown>;
}

export interface Plan {
  judges: JudgesTask;
  trials: Trial[];
}

/** All seeds share the splits that a corpus lacks, or their scores could not be compared. */
const SPLIT_SEED = 1;

function configOf({ name, settings }: Point, seed: number, { styles, texts }: Corpus): Config {
  const size = { sentences: texts.train.reduce((sum, { length }) => sum + length, 0), styles: styles.length };
  try {
    const config = resolveConfig({ seed, overrides: new Map(Object.entries(settings)) }, size);
    methodNamed(config.method).check?.(config, size, false);
    return config;
  } catch (error) {
    throw error instanceof TstError ? new TstError(`In ${quoted(name)}: ${error.message}`) : error;
  }
}

function scoringOf({ evaluate }: Sweep): EvaluateTask['scoring'] {
  const { split, to, limit, languageModel, beam = [undefined], strength = [undefined] } = evaluate;
  return {
    split,
    to,
    limit,
    languageModel,
    tokenisation: evaluate.ignorePunctuation ? 'words' : undefined,
    reversePerplexity: evaluate.reversePpl,
    decodings: [...new Set(beam)].flatMap((width) =>
      [...new Set(strength)].map((value) => ({ beam: width, strength: value })),
    ),
  };
}

export async function planSweep(sweep: Sweep, out: string, reading: CorpusOptions, cache?: string): Promise<Plan> {
  if (sweep.corpus === undefined)
    throw new TstError('The sweep names no corpus. Add "corpus" to it, or give --corpus.');
  const points = expand(sweep);
  const options = { ...reading, seed: SPLIT_SEED };
  const loaded = await loadCorpus(sweep.corpus, options);
  for (const style of sweep.evaluate.to ?? []) styleIndex(loaded, style);
  const corpus = { path: resolve(sweep.corpus), options, hash: loaded.hash };
  const [scoring, { minutes }] = [scoringOf(sweep), sweep];

  // Every point gets its first seed before any gets a second, so a sweep that is cut short still compares them all.
  const trials = [...new Set(sweep.seeds)].flatMap((seed) =>
    points.map((point): Trial => {
      const common = {
        name: `${point.name}, seed ${seed}`,
        folder: resolve(out, 'trials', point.slug, `seed-${seed}`),
        corpus,
      };
      const identity = { corpus: corpus.hash, minutes, ...Object.fromEntries(flatten(configOf(point, seed, loaded))) };
      return {
        point: point.name,
        train: { kind: 'train', ...common, seed, settings: point.settings, minutes, identity: digest(identity) },
        evaluate: { kind: 'evaluate', ...common, cache, scoring },
        identity,
      };
    }),
  );
  const { languageModel } = scoring;
  return { trials, judges: { kind: 'judges', name: sweep.corpus, folder: resolve(out), corpus, cache, languageModel } };
}

/** Refuses to pass an earlier trial off as one with other settings. */
export async function checkFolders({ trials }: Plan): Promise<void> {
  for (const { train, identity } of trials) {
    // A trial that has not begun may still change.
    const files = await readdir(train.folder).catch(() => []);
    if (files.every((name) => name.startsWith('trial.json'))) continue;
    const before = await published<Trial['identity']>(identityFile(train));
    const shown = (value: unknown): string => JSON.stringify(value) ?? 'not set';
    const key = Object.keys({ ...before, ...identity }).find((key) => shown(before?.[key]) !== shown(identity[key]));
    if (key === undefined) continue;
    const change = !before
      ? 'that no sweep began'
      : key === 'corpus'
        ? 'on other texts'
        : `whose ${key} is ${shown(before[key])}, and now it is ${shown(identity[key])}`;
    throw new TstError(
      `${train.folder} holds a run ${change}. Undo the change, delete that folder, or choose another --out.`,
    );
  }
}

export async function makeFolders({ trials }: Plan): Promise<void> {
  for (const { train, identity } of trials) {
    await writing(train.folder, () => mkdir(train.folder, { recursive: true }));
    await publish(identityFile(train), `${JSON.stringify(identity, null, 2)}\n`);
  }
}
