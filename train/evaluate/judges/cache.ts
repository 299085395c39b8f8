import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';

export function defaultCacheFolder(): string {
  const { TST_CACHE, XDG_CACHE_HOME } = process.env;
  return join(TST_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'tst'), 'judges');
}

export function digest(content: unknown): string {
  return createHash('sha256').update(JSON.stringify(content)).digest('hex');
}

const CHECKSUM_BYTES = 32;
const checksum = (bytes: Buffer): Buffer => createHash('sha256').update(bytes).digest();

/** What `make` gives, from `folder` if the same `key` was seen before. A damaged file is made again. */
export async function cached<T>(
  folder: string,
  name: string,
  key: unknown,
  make: () => T | Promise<T>,
  warn: (message: string) => void,
): Promise<T> {
  const file = join(folder, `${name}-${digest(key).slice(0, 24)}.bin`);
  try {
    const bytes = await readFile(file);
    const body = bytes.subarray(CHECKSUM_BYTES);
    if (checksum(body).equals(bytes.subarray(0, CHECKSUM_BYTES))) return deserialize(body) as T;
  } catch {
    // Missing, or written by a newer Node.
  }
  const made = await make();
  try {
    const body = serialize(made);
    const partial = `${file}.${process.pid}`;
    await mkdir(folder, { recursive: true });
    await writeFile(partial, Buffer.concat([checksum(body), body]));
    await rename(partial, file);
  } catch (error) {
    warn(`The judge could not be cached (${(error as Error).message}). Give --cache a folder that can be written.`);
  }
  return made;
}
