import { createReadStream, statSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { TstError } from '../../runtime/src/errors.js';
import { readFailure } from './failures.js';
import { LIMITS } from './limits.js';

/** Bytes to be read once, and what messages call them. */
export interface Source {
  readonly name: string;
  readonly bytes: AsyncIterable<Buffer>;
  /** The most bytes that it may hold, unpacked. */
  readonly limit?: number;
}

function tooLarge(name: string, limit: number): TstError {
  return new TstError(`${name} is over the limit of ${limit / 2 ** 30} GB for one file. Use a sample of it.`);
}

export function fileSource(path: string, limit: number = LIMITS.file): Source {
  try {
    if (statSync(path).size > limit) throw tooLarge(path, limit);
  } catch (error) {
    throw readFailure(path, error);
  }
  return { name: path, limit, bytes: { [Symbol.asyncIterator]: () => createReadStream(path)[Symbol.asyncIterator]() } };
}

/** Reads until `enough` holds or the items end. `all` then gives every item, from the first. */
export async function peek<T>(
  items: AsyncIterable<T>,
  enough: (head: T[]) => boolean,
): Promise<{ head: T[]; all: AsyncGenerator<T>; close(): Promise<unknown> }> {
  const iterator = items[Symbol.asyncIterator]();
  const head: T[] = [];
  for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
    head.push(next.value);
    if (enough(head)) break;
  }
  const close = async (): Promise<unknown> => iterator.return?.();
  async function* all(): AsyncGenerator<T> {
    try {
      yield* head;
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
    } finally {
      await close();
    }
  }
  return { head, all: all(), close };
}

/** A source's bytes, unpacked if they are gzip, whatever the file is called. */
export async function* unpacked({ name, bytes, limit = Infinity }: Source): AsyncGenerator<Buffer> {
  try {
    const { head, all } = await peek(
      bytes,
      (chunks) => chunks.length > 1 || chunks[0].length > 1 || chunks[0][0] !== 0x1f,
    );
    const start = Buffer.concat(head);
    const gzip = start[0] === 0x1f && start[1] === 0x8b;
    // A failure in the pipeline also ends the loop below, which reports it.
    const chunks: AsyncIterable<Buffer> = gzip
      ? pipeline(Readable.from(all), createGunzip({ chunkSize: 2 ** 16 }), () => {})
      : all;
    let size = 0;
    for await (const chunk of chunks) {
      if ((size += chunk.length) > limit) throw tooLarge(name, limit);
      yield chunk;
    }
  } catch (error) {
    throw readFailure(name, error);
  }
}
