import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { TstError } from '../../runtime/src/errors.js';
import type { Task } from './task.js';

export const QUEUE_NAME = 'tst';

export interface JobData {
  /** The package's. Another version might give other results, or read the task otherwise. */
  version: string;
  task: Task;
}

/** BullMQ keeps only the text of a failure, so this starts the text of one that the user can mend. */
export const MENDABLE = 'Refused: ';

const CONNECT_MS = 3000;

/** The work's result, or undefined if it takes longer. While Redis is away, calls to it wait without end. */
export async function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  const timer = new AbortController();
  return Promise.race([work, sleep(milliseconds, undefined, timer)]).finally(() => timer.abort());
}

/** Fails within seconds if Redis is not there. Once made, the connection mends itself. `address` has no password. */
export async function connect(url: string): Promise<{ redis: Redis; address: string }> {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.hostname || !/^rediss?:$/.test(parsed.protocol) || !/^(\/\d*)?$/.test(parsed.pathname)) {
    throw new TstError(
      '--queue takes the URL of a Redis server, such as redis://127.0.0.1:6379 or redis://HOST:PORT/2.',
    );
  }
  const address = `${parsed.protocol}//${parsed.host}${parsed.pathname}`;
  const redis = new Redis(parsed.href, {
    password: process.env.TST_REDIS_PASSWORD,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => 500,
    disconnectTimeout: 200,
  });
  // An error event gives the cause, where the failed call says only that the connection closed.
  const failed = new Promise<Error>((resolve) => redis.on('error', resolve));
  const pinged = redis.connect().then(
    () => redis.ping(),
    () => failed,
  );
  const answer = await within(CONNECT_MS, Promise.race([failed, pinged.catch((error: Error) => error)]));
  if (answer === 'PONG') return { redis, address };
  redis.disconnect();
  const reason = answer ? ((answer as NodeJS.ErrnoException).code ?? answer.message) : 'no answer';
  const advice = /NOAUTH|WRONGPASS/.test(reason)
    ? 'Give its password in TST_REDIS_PASSWORD or in the URL'
    : 'Start redis-server, or check --queue';
  throw new TstError(`Cannot reach Redis at ${address} (${reason}). ${advice}.`, 'network');
}
