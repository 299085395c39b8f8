import { resolve } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { openEngine } from '../engine/open.js';
import { loop } from './loop.js';
import { prepare } from './prepare.js';
import { resumedLimit } from './resume.js';
import { RunFolder } from './run-folder.js';
import type { Outcome, TrainRequest } from './types.js';

/** Trains a model into the folder `request.out`, or goes on with the run that is there. */
export async function train(request: TrainRequest): Promise<Outcome> {
  const { report = () => {}, resume = false, overwrite = false, signal } = request;
  const started = (request.started ?? performance.now()) / 1000;
  const note = (text: string): void => report({ type: 'note', text });
  if (resolve(request.out) === resolve(request.corpus)) {
    throw new TstError(`--out is the corpus itself, whose files the run's would mix with. Choose another folder.`);
  }
  const engine = await openEngine(request.engine ?? 'auto', { threads: request.threads });
  const run = await RunFolder.open(request.out, { resume, overwrite });
  let resumable = false;
  try {
    const saved = resume ? await run.read('last') : undefined;
    const prepared = await prepare(request, report, saved);
    const { config, start } = prepared;
    const seconds = saved ? resumedLimit(start.progress, request) : request.minutes && 60 * request.minutes;

    // An earlier run goes only now that the new one is sure to start.
    if (overwrite) await run.clear();
    if (!saved) await run.write('last', start);
    resumable = true;
    await run.begin(config, start.progress.logBytes);
    const length =
      seconds === undefined ? `${config.training.steps} steps` : `${Number((seconds / 60).toFixed(1))} minutes`;
    note(
      `Training ${config.method} (${config.preset}) for ${length}, with the ${engine.name} engine on ${engine.device}.`,
    );
    if (saved) note(`Resuming at ${Math.round(100 * start.progress.fraction)}%.`);
    else if (resume) note('There is no checkpoint yet, so the run starts from the beginning.');

    const best = saved && (await run.read('best'))?.validation;
    const deadline = seconds === undefined ? undefined : started + seconds;
    const outcome = await loop(prepared, { engine, run, report, started, deadline, best, signal });
    if (outcome.best && outcome.end !== 'interrupted') await request.finish?.(run.path('best'));
    return outcome;
  } catch (error) {
    if (!resumable || !(error instanceof TstError) || !error.cause) throw error;
    throw new TstError(
      `${error.message} The last checkpoint is whole: add --resume to go on from it.`,
      error.code,
      error,
    );
  } finally {
    await run.close();
    await engine.dispose();
  }
}
