// Hands tasks to BullMQ and waits for them. The files are the record of what is done, so Redis keeps no finished job.
import { Queue, QueueEvents } from 'bullmq';
import { TstError } from '../../runtime/src/errors.js';
import { digest } from '../../train/evaluate/judges/cache.js';
import { packageVersion } from '../version.js';
import { connect, MENDABLE, QUEUE_NAME, within, type JobData } from './redis.js';
import type { Executor, Task } from './task.js';

const JOB_OPTIONS = {
  attempts: 3,
  backoff: { type: 'exponential', delay: 500 },
  removeOnComplete: true,
  removeOnFail: true,
};

/** Redis is checked this often, and given up after so many checks in a row without an answer. */
const [CHECK_MS, MISSED_CHECKS] = [2000, 4];

export async function openProducer(url: string): Promise<Executor> {
  const { redis, address } = await connect(url);
  const waiting = new Map<string, { task: Task; resolve(): void; reject(error: Error): void }>();
  let ended: Error | undefined;
  const end = (error: Error): void => {
    ended ??= error;
    for (const { reject } of waiting.values()) reject(ended);
  };

  // Events are read from now on by Redis's own clock, so none is missed while their connection opens.
  const [seconds = 0] = (await within(CHECK_MS, redis.time())) ?? [];
  const queue = new Queue<JobData>(QUEUE_NAME, { connection: redis, defaultJobOptions: JOB_OPTIONS });
  const events = new QueueEvents(QUEUE_NAME, { connection: redis, lastEventId: `${Number(seconds) * 1000}-0` });
  // A lost connection is for the checks below to judge.
  queue.on('error', () => {});
  events.on('error', () => {});
  events.on('completed', ({ jobId }) => waiting.get(jobId)?.resolve());
  events.on('failed', ({ jobId, failedReason }) => {
    const mendable = failedReason.startsWith(MENDABLE);
    waiting.get(jobId)?.reject(mendable ? new TstError(failedReason.slice(MENDABLE.length)) : new Error(failedReason));
  });

  /** BullMQ ignores a job whose id it already has, so a restarted command joins the jobs that it left. */
  const add = (jobId: string, task: Task): void =>
    void queue.add(task.kind, { version: packageVersion, task }, { jobId }).catch((error: Error) => {
      waiting
        .get(jobId)
        ?.reject(
          new TstError(
            `Redis at ${address} refused a job (${error.message}). Mend that, and run the command again.`,
            'network',
          ),
        );
    });

  let [missed, hadWorkers] = [0, true];
  const timer = setInterval(async () => {
    if (++missed > MISSED_CHECKS) {
      return end(
        new TstError(`Redis at ${address} no longer answers. Start it, and run the same command to go on.`, 'network'),
      );
    }
    try {
      await redis.ping();
      missed = 0;
      // This restores the jobs that a restarted Redis has forgotten, and repeats any whose end went unheard.
      for (const [jobId, { task }] of waiting) add(jobId, task);
      const hasWorkers = waiting.size === 0 || (await queue.getWorkersCount()) > 0;
      if (hadWorkers && !hasWorkers)
        console.error(`Waiting for a worker. Start one with: tst worker --queue ${address}`);
      hadWorkers = hasWorkers;
    } catch {
      // The next check tries again.
    }
  }, CHECK_MS);

  let closing: Promise<unknown> | undefined;
  return {
    run(task) {
      if (ended) return Promise.reject(ended);
      const jobId = `${task.kind}-${digest([packageVersion, task]).slice(0, 32)}`;
      return new Promise<void>((resolve, reject) => {
        waiting.set(jobId, { task, resolve, reject });
        add(jobId, task);
      }).finally(() => waiting.delete(jobId));
    },
    async close() {
      clearInterval(timer);
      end(new Error('The queue was closed.'));
      await (closing ??= within(1000, Promise.allSettled([events.close(), queue.close()])).then(() =>
        redis.disconnect(),
      ));
    },
  };
}
