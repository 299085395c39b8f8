// Does a sweep's tasks. It runs in a child process.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { exportBundle } from '../../export/export.js';
import { TstError } from '../../runtime/src/errors.js';
import { readCheckpoint } from '../../train/checkpoint/checkpoint.js';
import { RUN_FILES } from '../../train/checkpoint/locate.js';
import type { Corpus } from '../../train/data/corpus.js';
import { loadCorpus } from '../../train/data/load.js';
import { evaluateBundle } from '../../train/evaluate/gather.js';
import { digest } from '../../train/evaluate/judges/cache.js';
import { openJudges } from '../../train/evaluate/judges/judges.js';
import { train } from '../../train/loop/train.js';
import type { Outcome, TrainEvent } from '../../train/loop/types.js';
import { isHeld, publish, published } from '../queue/files.js';
import type { Machine } from '../queue/task.js';
import {
  evaluationFile,
  identityFile,
  trainedFile,
  type EvaluateTask,
  type JudgesTask,
  type Trained,
  type TrainTask,
} from './tasks.js';

const logAs = (name: string) => (message: string) => console.error(`[${name}] ${message}`);

/** Several trials share a terminal, so each shows only where it stands. Its log.jsonl has the rest. */
function brief(event: TrainEvent): string | undefined {
  if (event.type === 'warning') return `warning: ${event.text}`;
  if (event.type === 'note') return /^(Training|Resuming) /.test(event.text) ? event.text : undefined;
  if (event.type !== 'validation') return undefined;
  return `dev at step ${event.step}: accuracy ${event.accuracy.toFixed(1)}, self-BLEU ${event.selfBleu.toFixed(1)}`;
}

function trainOnce(task: TrainTask, { engine, threads }: Machine, signal: AbortSignal): Promise<Outcome> {
  const model = join(task.folder, RUN_FILES.model);
  return train({
    corpus: task.corpus.path,
    corpusOptions: task.corpus.options,
    splitSeed: task.corpus.options.seed,
    out: task.folder,
    seed: task.seed,
    overrides: new Map(Object.entries(task.settings)),
    minutes: task.minutes,
    resume: true,
    engine,
    threads,
    signal,
    report(event) {
      const line = brief(event);
      if (line) logAs(task.name)(line);
    },
    // A model that is there may be in use: it is from an earlier run of this same task.
    finish: async (best) => void (existsSync(model) || (await exportBundle(await readCheckpoint(best), model))),
  });
}

export async function trainTrial(task: TrainTask, machine: Machine, signal: AbortSignal): Promise<void> {
  for (let tries = 0; !(await published(trainedFile(task))); tries++) {
    // A job outlives its command, which may since have been run with other settings.
    if (digest((await published(identityFile(task))) ?? null) !== task.identity) {
      throw new TstError(`${task.folder} now belongs to a sweep with other settings. Give each sweep its own --out.`);
    }
    let outcome: Outcome;
    try {
      outcome = await trainOnce(task, machine, signal);
    } catch (error) {
      // The holder is this same trial on a worker that was given up for dead. It finishes, or its lock lapses.
      if (!isHeld(error)) throw error;
      if (tries === 0) logAs(task.name)('Waiting for another process that holds this trial.');
      await sleep(1000, undefined, { signal });
      continue;
    }
    if (outcome.end === 'interrupted') throw new Error('Training was stopped.');
    if (!outcome.best) {
      throw new TstError(
        'Training diverged before its first validation. Lower training.warmUpRate and training.mainRate.',
      );
    }
    await publish(trainedFile(task), JSON.stringify({ diverged: outcome.end === 'diverged' } satisfies Trained));
  }
}

async function corpusOf({ corpus: { path, options, hash } }: JudgesTask | EvaluateTask): Promise<Corpus> {
  const corpus = await loadCorpus(path, options);
  if (corpus.hash === hash) return corpus;
  throw new TstError(
    `${path} no longer holds the texts that the sweep began with. Restore them, or choose another --out.`,
  );
}

export async function trainJudges(task: JudgesTask, { engine, threads }: Machine): Promise<void> {
  const { cache, languageModel } = task;
  const judges = await openJudges(await corpusOf(task), {
    cache,
    languageModel,
    engine,
    threads,
    log: logAs('judges'),
  });
  await judges.dispose();
}

export async function evaluateTrial(task: EvaluateTask, { engine, threads }: Machine): Promise<void> {
  if (await published(evaluationFile(task))) return;
  const { name, folder, cache, scoring } = task;
  const options = { ...scoring, name, cache, engine, threads, log: logAs(name) };
  const evaluation = await evaluateBundle(await corpusOf(task), join(folder, RUN_FILES.model), options);
  await publish(evaluationFile(task), JSON.stringify(evaluation));
}
