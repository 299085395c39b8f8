import { existsSync } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { writeFailure } from '../train/data/failures.js';

/** Runs `write`, and turns a refusal by the file system into a message about `path`. */
export async function writing<T>(path: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    throw writeFailure(path, error);
  }
}

/** Makes a file's folder and checks that the file can be written, so that a bad path is found before long work. */
export function prepareFile(path: string): Promise<void> {
  return writing(path, async () => {
    await mkdir(dirname(path), { recursive: true });
    const existed = existsSync(path);
    await (await open(path, 'a')).close();
    if (!existed) await rm(path);
  });
}
