// The process in which tasks run, for a worker or for a sweep on one machine.
import { existsSync } from 'node:fs';
import { TstError } from '../../runtime/src/errors.js';
import { answerCalls } from '../child.js';
import type { Machine, Task } from './task.js';

const stop = new AbortController();
let training: Promise<void> | undefined;

async function perform({ task, machine }: { task: Task; machine: Machine }): Promise<void> {
  if (!existsSync(task.folder)) {
    throw new TstError(`${task.folder} is missing. Every worker must see the shared folder at the same path.`);
  }
  // Shards are rewritten without loading TF.js.
  if (task.kind === 'shard') return (await import('./shard.js')).rewriteShard(task, machine);
  const { evaluateTrial, trainJudges, trainTrial } = await import('../sweep/trial.js');
  if (task.kind === 'judges') return trainJudges(task, machine);
  if (task.kind === 'evaluate') return evaluateTrial(task, machine);
  return (training = trainTrial(task, machine, stop.signal));
}

// Only training has anything to save.
answerCalls(perform, () => {
  stop.abort();
  return Promise.allSettled([training]);
});
