import { existsSync } from 'node:fs';
import { availableParallelism, constants } from 'node:os';
import { join, resolve } from 'node:path';
import { reasonOf } from '../../runtime/src/checks.js';
import { TstError } from '../../runtime/src/errors.js';
import type { CorpusOptions } from '../../train/data/options.js';
import { counted } from '../../train/data/wording.js';
import type { Evaluation } from '../../train/evaluate/evaluate.js';
import { stopSignal } from '../child.js';
import { published } from '../queue/files.js';
import type { Executor, Machine } from '../queue/task.js';
import type { Sweep } from './file.js';
import { localExecutor } from './local.js';
import { checkFolders, makeFolders, planSweep, type Plan, type Trial } from './plan.js';
import { writeResults } from './results.js';
import type { Scored } from './spread.js';
import { evaluationFile, trainedFile, type Trained } from './tasks.js';

export interface SweepOptions extends Machine {
  out: string;
  title: string;
  reading: CorpusOptions;
  queue?: string;
  jobs?: number;
  cache?: string;
  dryRun?: boolean;
  json?: boolean;
  markdown?: boolean;
}

/** Each job holds the corpus and a model, so memory runs out before the cores of a large machine do. */
const MOST_DEFAULT_JOBS = 4;

function openLocally({ jobs, engine, threads = 1 }: SweepOptions): Executor {
  const fitting = Math.max(1, Math.min(MOST_DEFAULT_JOBS, Math.floor(availableParallelism() / threads)));
  return localExecutor(jobs ?? fitting, { engine, threads });
}

const scoresOf = ({ evaluate }: Trial): Promise<Evaluation | undefined> => published(evaluationFile(evaluate));

/** Does what is left of the plan. One trial's failure does not stop the others. Resolves to the failures. */
async function execute(
  { judges, trials }: Plan,
  executor: Executor,
  isStopped: () => boolean,
): Promise<Map<Trial, unknown>> {
  const left: { trial: Trial; trained: boolean }[] = [];
  for (const trial of trials) {
    if (!(await scoresOf(trial))) left.push({ trial, trained: Boolean(await published(trainedFile(trial.train))) });
  }
  let done = trials.length - left.length;
  console.error(`The sweep has ${counted(trials.length, 'trial')}${done > 0 ? `, ${done} already done` : ''}.`);
  const failures = new Map<Trial, unknown>();
  if (left.length === 0) return failures;

  const judged = executor.run(judges);
  const finished = left.map(async ({ trial, trained }) => {
    try {
      if (!trained) await executor.run(trial.train);
      await judged;
      await executor.run(trial.evaluate);
      console.error(`[${trial.train.name}] Done, ${++done} of ${trials.length}.`);
    } catch (error) {
      // Without the queue, no trial can go on.
      if (error instanceof TstError && error.code === 'network') throw error;
      if (!isStopped()) console.error(`[${trial.train.name}] Failed. ${reasonOf(error)}`);
      failures.set(trial, error);
    }
  });
  await Promise.all([judged, ...finished]);
  return failures;
}

async function report({ trials }: Plan, failures: Map<Trial, unknown>, options: SweepOptions): Promise<void> {
  const scored: Scored[] = [];
  const problems: string[] = [];
  const points = [...new Set(trials.map(({ point }) => point))];
  for (const trial of points.flatMap((name) => trials.filter(({ point }) => point === name))) {
    const { name, seed } = trial.train;
    const evaluation = await scoresOf(trial);
    if (evaluation) scored.push({ point: trial.point, name, seed, evaluation });
    else
      problems.push(
        `${name} is left out. ${reasonOf(failures.get(trial) ?? 'Its scores are not in the shared folder.')}`,
      );
    if ((await published<Trained>(trainedFile(trial.train)))?.diverged) {
      problems.push(`${name} diverged, and is scored at its best checkpoint before that.`);
    }
  }
  if (scored.length > 0) {
    const forms = await writeResults(options.out, options.title, scored, problems);
    console.log(options.json ? forms.json : options.markdown ? forms.markdown : forms.terminal);
    for (const warning of forms.warnings) console.error(`warning: ${warning}`);
    console.error(`Wrote the report to ${join(options.out, 'report.html')}`);
  }
  if (scored.length === trials.length) return;
  console.error(
    `error: ${trials.length - scored.length} of ${counted(trials.length, 'trial')} failed. The same command tries only those again.`,
  );
  process.exitCode = [...failures.values()].every((error) => error instanceof TstError) ? 2 : 1;
}

function stateOf({ train, evaluate }: Trial): string {
  return existsSync(evaluationFile(evaluate)) ? 'done' : existsSync(trainedFile(train)) ? 'trained' : 'to do';
}

export async function runSweep(sweep: Sweep, options: SweepOptions): Promise<void> {
  const { out, queue, dryRun } = options;
  // Workers share no home folder, so on a queue the judges are kept with the sweep.
  const cache = options.cache ?? (queue === undefined ? undefined : join(out, 'judges'));
  const executor =
    queue === undefined || dryRun
      ? openLocally(options)
      : await (await import('../queue/producer.js')).openProducer(queue);
  try {
    const plan = await planSweep(sweep, out, options.reading, cache && resolve(cache));
    await checkFolders(plan);
    if (dryRun)
      return console.log(
        plan.trials.map((trial) => `${trial.train.name}\t${stateOf(trial)}\t${trial.train.folder}`).join('\n'),
      );
    await makeFolders(plan);

    let stopped = false;
    const outcome = await Promise.race([stopSignal(), execute(plan, executor, () => stopped)]).finally(
      () => (stopped = true),
    );
    await executor.close();
    if (typeof outcome !== 'string') return await report(plan, outcome, options);
    const meanwhile = queue === undefined ? 'The trials are saved' : 'The workers go on with the queued jobs';
    console.error(`Stopped. ${meanwhile}. Run the same command to go on.`);
    process.exitCode = 128 + constants.signals[outcome];
  } finally {
    await executor.close();
  }
}
