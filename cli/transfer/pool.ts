// Bulk rewriting on every core. The graphs are too small to share among threads, so each core gets a process.
import type { TransferResult } from '../../runtime/src/types.js';
import { Child } from '../child.js';
import { openLocal, type TransferJob, type Transferrer } from './transferrer.js';

/** Starting a process costs about as much as rewriting this many texts, so a smaller input is done without one. */
const WORTH_A_PROCESS = 1000;

export type HelperCall = { job: TransferJob } | { texts: string[] };

interface Task {
  texts: string[];
  resolve(results: TransferResult[]): void;
  reject(error: unknown): void;
}

type Worker = (task: Task) => Promise<boolean>;

/** Rewrites in this process, and in up to `processes - 1` others that start when batches are left waiting. */
export async function openPool(
  job: TransferJob,
  processes: number,
  script = new URL('./helper.js', import.meta.url),
): Promise<Transferrer> {
  const local = await openLocal(job);
  // Each process would put its own copy on the one GPU.
  if (processes === 1 || local.device === 'cuda') return local;
  const waiting: Task[] = [];
  const helpers: Child<HelperCall, TransferResult[]>[] = [];
  const idle: Worker[] = [
    ({ texts, resolve, reject }) =>
      local
        .transfer(texts)
        .then(resolve, reject)
        .then(() => true),
  ];
  let [seen, closed] = [0, false];

  function assign(): void {
    while (!closed && waiting.length > 0 && idle.length > 0) {
      const worker = idle.shift()!;
      void worker(waiting.shift()!).then((works) => {
        if (works) idle.push(worker);
        assign();
      });
    }
  }

  function startHelper(): void {
    const child = new Child<HelperCall, TransferResult[]>(script);
    helpers.push(child);
    const retire = (error: Error): false => {
      if (!closed) console.error(`warning: Going on with one process fewer. ${error.message}`);
      return false;
    };
    const worker: Worker = async (task) => {
      try {
        task.resolve(await child.call({ texts: task.texts }));
        return true;
      } catch (error) {
        // Another process takes the batch. If the batch itself is at fault, this one reports that in the end.
        waiting.unshift(task);
        return retire(error as Error);
      }
    };
    void child.call({ job }).then(() => {
      idle.push(worker);
      assign();
    }, retire);
  }

  return {
    // One batch at work and one at hand for each process, since results leave in order.
    concurrency: 2 * processes,
    transfer: (texts) =>
      new Promise((resolve, reject) => {
        waiting.push({ texts, resolve, reject });
        assign();
        seen += texts.length;
        const worthwhile = Math.min(processes - 1, Math.floor(seen / WORTH_A_PROCESS));
        if (waiting.length > 0 && helpers.length < worthwhile) startHelper();
      }),
    async close(): Promise<void> {
      closed = true;
      await Promise.all([local.close(), ...helpers.map((child) => child.stop())]);
    },
  };
}
