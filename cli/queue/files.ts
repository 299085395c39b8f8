// Files on the shared folder. Two workers may write the same one at once, so each writes under a name of its own first.
import { randomUUID } from 'node:crypto';
import { readFile, rename, rm } from 'node:fs/promises';
import { explained, writeDurably } from '../../train/checkpoint/atomic.js';
import { readFailure } from '../../train/data/failures.js';

/** The file appears whole or not at all. */
export function publish(path: string, bytes: string | Uint8Array): Promise<void> {
  const partial = `${path}.${randomUUID()}.partial`;
  return explained(path, async () => {
    try {
      await writeDurably(partial, bytes);
      await rename(partial, path);
    } catch (error) {
      await rm(partial, { force: true });
      throw error;
    }
  });
}

/** What was published as JSON. Undefined if it is missing or damaged, either of which means that it is still to do. */
export async function published<T>(path: string): Promise<T | undefined> {
  try {
    return JSON.parse(await readFile(path, 'utf8')) as T;
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw readFailure(path, error);
  }
}

/** Whether an error from `lockFolder`, or from training, says that another process holds the folder. */
export const isHeld = (error: unknown): boolean => error instanceof Error && error.message.startsWith('Another run (');
