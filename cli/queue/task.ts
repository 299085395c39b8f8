import type { Device } from '../../runtime/src/types.js';
import type { EngineName } from '../../train/engine/engine.js';
import { Child } from '../child.js';
import type { EvaluateTask, JudgesTask, TrainTask } from '../sweep/tasks.js';
import type { ShardTask } from './shard.js';

/**
 * A piece of work as plain data. Each reads and writes files in its `folder`, and does nothing if its result is
 * already there, so running one twice does no harm.
 */
export type Task = ShardTask | TrainTask | JudgesTask | EvaluateTask;

/** What is up to the machine that does the work. */
export interface Machine {
  engine?: EngineName | 'auto';
  device?: Device | 'auto';
  threads?: number;
}

/** Gets tasks done, here or on a queue. */
export interface Executor {
  run(task: Task): Promise<void>;
  close(): Promise<void>;
}

export type TaskProcess = Child<{ task: Task; machine: Machine }, unknown>;

export const taskProcess = (): TaskProcess => new Child(new URL('./task-main.js', import.meta.url));

export const describeTask = ({ kind, name }: Task): string =>
  ({
    shard: `shard ${name}`,
    train: `training of ${name}`,
    judges: `judges of ${name}`,
    evaluate: `evaluation of ${name}`,
  })[kind];
