import type { Batch } from './input.js';
import type { Transferrer } from './transferrer.js';

/**
 * Sends batches through a transferrer and writes their results in order, each as soon as its turn has come.
 * No more than `concurrency` batches are held at a time, so memory stays flat.
 */
export async function pump(
  batches: AsyncIterable<Batch>,
  transferrer: Transferrer,
  write: (text: string, count: number) => Promise<void>,
): Promise<void> {
  const underWay: Promise<void>[] = [];
  let written = Promise.resolve();
  try {
    for await (const { texts, format } of batches) {
      const results = texts.length > 0 ? transferrer.transfer(texts) : Promise.resolve([]);
      written = written.then(async () => write(format(await results), texts.length));
      // A failure is reported when its turn comes, and must not count as unhandled until then.
      for (const promise of [results, written]) promise.catch(() => {});
      if (underWay.push(written) >= transferrer.concurrency) await underWay.shift();
    }
  } finally {
    await written;
  }
}
