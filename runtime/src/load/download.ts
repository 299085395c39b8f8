import { reasonOf } from '../checks.js';
import { TstError } from '../errors.js';
import type { LoadOptions } from '../types.js';

/** An address for messages: no credentials or query, which may hold a token, and no inline data. */
export function shown(url: URL): string {
  return url.protocol === 'data:' ? 'an inlined file' : `${url.protocol}//${url.host}${url.pathname}`;
}

/** Downloads a file, and stops once it has more than `limit` bytes. */
export async function download(
  url: URL,
  limit: number,
  { signal, fetch: get = fetch }: LoadOptions,
  onBytes: (count: number) => void,
): Promise<Uint8Array> {
  let response: Response;
  try {
    // A stale copy in the HTTP cache would fail its checksum, so the server is always asked.
    response = await get(url.href, { signal, cache: 'no-cache' });
  } catch (cause) {
    signal?.throwIfAborted();
    const advice = 'Check the address and the network, and that a server on another origin allows CORS.';
    throw new TstError(`Could not fetch ${shown(url)} (${reasonOf(cause)}). ${advice}`, 'network', { cause });
  }
  if (!response.ok) {
    await response.body?.cancel();
    const missing = response.status === 404 || response.status === 410;
    const advice = missing
      ? "Check that the bundle's whole folder is served there."
      : 'Check the server and try again.';
    throw new TstError(`${shown(url)} answered ${response.status}. ${advice}`, missing ? 'not-found' : 'network');
  }

  const chunks: Uint8Array[] = [];
  let length = 0;
  try {
    const reader = response.body?.getReader();
    while (reader) {
      const { value } = await reader.read();
      if (!value) break;
      chunks.push(value);
      onBytes((length += value.length));
      if (length > limit) await reader.cancel();
    }
  } catch (cause) {
    signal?.throwIfAborted();
    throw new TstError(`${shown(url)} was cut off after ${length} bytes. Try again.`, 'truncated', { cause });
  }
  const bytes = new Uint8Array(length);
  chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
  return bytes;
}
