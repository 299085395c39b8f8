// Takes jobs from BullMQ. They run in child processes, which leaves this one free to renew their locks.
import { hostname } from 'node:os';
import { WaitingError, Worker, type Job } from 'bullmq';
import { reasonOf } from '../../runtime/src/checks.js';
import { TstError } from '../../runtime/src/errors.js';
import { packageVersion } from '../version.js';
import { connect, MENDABLE, QUEUE_NAME, within, type JobData } from './redis.js';
import { describeTask, taskProcess, type Machine, type TaskProcess } from './task.js';

export interface WorkerOptions extends Machine {
  queue: string;
  jobs: number;
  stallSeconds: number;
}

/** A job that has lost this many workers is given up: it may be what kills them. */
const MOST_STALLS = 5;
/** A process is kept for the next job, and gives its memory back after this long without one. */
const IDLE_MS = 30_000;

/** Resolves, once the worker takes jobs, to the function that stops it. */
export async function startWorker({
  queue,
  jobs,
  stallSeconds,
  ...machine
}: WorkerOptions): Promise<() => Promise<void>> {
  const { redis, address } = await connect(queue);
  const free = Array.from({ length: jobs }, taskProcess);
  const busy = new Map<TaskProcess, { isShard: boolean; finished: Promise<unknown> }>();
  const idle = new Map<TaskProcess, NodeJS.Timeout>();
  let stopping = false;

  async function perform({ version, task }: JobData): Promise<void> {
    if (version !== packageVersion) {
      throw new TstError(
        `It has tst ${packageVersion}, and the job is from ${version}. Install the same version everywhere.`,
      );
    }
    const [child, isShard] = [free.pop()!, task.kind === 'shard'];
    clearTimeout(idle.get(child));
    const finished = child.call({ task, machine });
    busy.set(child, { isShard, finished });
    try {
      await finished;
    } finally {
      idle.set(child, setTimeout(() => void child.stop(), IDLE_MS).unref());
      busy.delete(child);
      free.push(child);
    }
  }

  async function handle(job: Job<JobData>, token?: string): Promise<void> {
    const what = describeTask(job.data.task);
    try {
      if (stopping) throw new WaitingError();
      console.error(`Started the ${what}.`);
      await perform(job.data);
      console.error(`Finished the ${what}.`);
    } catch (error) {
      if (stopping) {
        await job.moveToWait(token);
        console.error(`Handed back the ${what}.`);
        throw new WaitingError();
      }
      const mendable = error instanceof TstError;
      console.error(`The ${what} failed:`, mendable ? error.message : error);
      throw new Error(`${mendable ? MENDABLE : ''}On the worker ${hostname()}: ${reasonOf(error)}`);
    }
  }

  const worker = new Worker(QUEUE_NAME, handle, {
    connection: redis,
    concurrency: jobs,
    lockDuration: 1000 * stallSeconds,
    stalledInterval: 1000 * stallSeconds,
    maxStalledCount: MOST_STALLS,
    runRetryDelay: 1000,
  });
  let lastWarning: string | undefined;
  worker.on('error', (error: NodeJS.ErrnoException) => {
    const warning = error.syscall ? `Lost Redis at ${address}. Waiting for it to come back.` : error.message;
    if (warning !== lastWarning && !stopping) console.error(`warning: ${(lastWarning = warning)}`);
  });
  redis.on('ready', () => (lastWarning = undefined));
  console.error(`Waiting for jobs from ${address}. Ctrl-C stops.`);

  return async () => {
    stopping = true;
    const closed = worker.close();
    // A shard is soon done. Anything longer saves what it can and goes back to the queue.
    await Promise.allSettled([...busy].map(([child, { isShard, finished }]) => (isShard ? finished : child.stop())));
    await within(3000, Promise.allSettled([closed]));
    await Promise.all([...free, ...busy.keys()].map((child) => child.stop()));
    redis.disconnect();
  };
}
