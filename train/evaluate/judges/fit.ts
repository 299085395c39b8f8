import type { Values } from '../../../runtime/src/decode/graph.js';
import type { Store, Tensors } from '../../engine/engine.js';
import { adam, type Losses } from '../../nn/adam.js';
import type { Random } from '../../random.js';
import { batches, type Batch, type Example } from './batches.js';

/** Counted in steps and never by the clock, so that every machine trains the same judge. */
export interface Budget {
  batchTokens: number;
  learningRate: number;
  epochs: number;
  mostSteps: number;
}

export interface Task<T> {
  store: Store;
  objective(w: Tensors, inputs: Tensors): Losses;
  inputs(batch: Batch<T>): Values;
  /** Lower is better. */
  error(examples: T[]): Promise<number>;
}

export type Progress = (share: number) => void;

/** A small corpus gets smaller batches and more epochs, to have enough steps. */
const LEAST = { steps: 100, batchesAnEpoch: 50, batchTokens: 96 };
const HELD_OUT = { share: 0.03, most: 1000, least: 200 };
const CHECKS = 4;
const WARM_UP = 0.03;

/**
 * Trains with Adam, at a rate that falls to zero. Returns the weights that did best on a held-out part of the examples,
 * or the last ones where there are too few examples to spare a part.
 */
export async function fit<T extends Example>(
  task: Task<T>,
  examples: T[],
  budget: Budget,
  random: Random,
  progress: Progress,
): Promise<Values> {
  const { store } = task;
  const names = Object.keys(store.read());
  const weights = (): Values =>
    Object.fromEntries(Object.entries(store.read()).filter(([name]) => names.includes(name)));
  const training = random.shuffle([...examples]);
  const spared = Math.min(HELD_OUT.most, Math.floor(HELD_OUT.share * training.length));
  const heldOut = training.splice(0, spared >= HELD_OUT.least ? spared : 0);

  const tokens = training.reduce((sum, { ids }) => sum + ids.length, 0);
  const batchTokens = Math.min(budget.batchTokens, Math.max(LEAST.batchTokens, tokens / LEAST.batchesAnEpoch));
  const epoch = (): Batch<T>[] => random.shuffle(batches(random.shuffle(training), batchTokens));
  let waiting = epoch();
  const steps = Math.min(budget.mostSteps, Math.max(LEAST.steps, Math.round(budget.epochs * waiting.length)));

  const update = adam(store, task.objective, { trains: () => true, clip: 2 });
  let best: { error: number; weights: Values } | undefined;
  for (let step = 1; step <= steps; step++) {
    if (waiting.length === 0) waiting = epoch();
    const rate = Math.min(step / (WARM_UP * steps), 1, (2 * (steps - step + 1)) / steps);
    await update(task.inputs(waiting.pop()!), budget.learningRate * rate);
    progress(step / steps);
    if (heldOut.length > 0 && (steps - step) % Math.ceil(steps / CHECKS) === 0) {
      const error = await task.error(heldOut);
      if (!best || error <= best.error) best = { error, weights: weights() };
    }
  }
  return best?.weights ?? weights();
}
