import { open, rename, rm } from 'node:fs/promises';
import { writeFailure } from '../data/failures.js';

/** Turns the failures that a user can mend into a message that says how. */
export async function explained<T>(path: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    throw writeFailure(path, error);
  }
}

/** Returns only when the bytes are on the disk. */
export async function writeDurably(path: string, bytes: Uint8Array | string): Promise<void> {
  const file = await open(path, 'w');
  try {
    await file.writeFile(bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Where a file is written before it gets its name. */
export const partialOf = (path: string): string => `${path}.partial`;

/** Whatever happens meanwhile, `path` holds either all of its old bytes or all of the new. */
export function writeAtomically(path: string, bytes: Uint8Array | string): Promise<void> {
  const partial = partialOf(path);
  return explained(path, async () => {
    try {
      await writeDurably(partial, bytes);
      await rename(partial, path);
    } finally {
      await rm(partial, { force: true });
    }
  });
}
