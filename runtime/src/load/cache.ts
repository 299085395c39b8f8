import { ignore } from '../queue.js';

const CACHE_NAME = 'tst-models';

/** Bundle files in the browser's Cache Storage. It is only ever a help: when it is missing or full, nothing fails. */
export class FileCache {
  private constructor(private readonly cache: Cache) {}

  static async open(): Promise<FileCache | undefined> {
    try {
      return new FileCache(await caches.open(CACHE_NAME));
    } catch {
      return undefined;
    }
  }

  async get(url: URL): Promise<Uint8Array | undefined> {
    try {
      const response = await this.cache.match(key(url));
      return response && new Uint8Array(await response.arrayBuffer());
    } catch {
      return undefined;
    }
  }

  async put(url: URL, bytes: Uint8Array): Promise<void> {
    await this.cache.put(key(url), new Response(bytes as BodyInit)).catch(ignore);
  }
}

/** Without the query, a new version or a new token replaces the old entry. The checksum tells versions apart. */
const key = (url: URL): string => url.origin + url.pathname;
