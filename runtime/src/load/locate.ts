import { describe } from '../checks.js';
import { TstError } from '../errors.js';
import { MANIFEST_FILE } from '../manifest.js';
import type { ModelSource } from '../types.js';

/** How a platform finds files. */
export interface FileAccess {
  /** The address of a path or URL as the user wrote it. */
  resolve(location: string): URL;
  /** Reads a `file:` URL, and refuses one of more than `limit` bytes. */
  readFile?(url: URL, limit: number): Promise<Uint8Array>;
}

export type Place = URL | Uint8Array | Blob;

/** Where each file of a bundle is, by its name. */
export function locate(source: ModelSource, access: FileAccess): (name: string) => Place {
  if ((typeof source === 'string' && source !== '') || source instanceof URL) {
    const base = access.resolve(String(source));
    const isManifest = base.pathname.endsWith(`/${MANIFEST_FILE}`);
    if (!isManifest && !base.pathname.endsWith('/')) base.pathname += '/';
    return (name) => {
      if (/^(?:blob|data):/.test(base.href))
        throw new TstError(`A ${base.protocol} URL has no folder. Pass each file by name.`);
      return new URL(name + base.search, base);
    };
  }
  if (typeof source !== 'object' || source === null || !Object.hasOwn(source, MANIFEST_FILE)) {
    const forms = `a bundle's folder or URL, or an object of its files by name with "${MANIFEST_FILE}" among them`;
    throw new TstError(`loadModel takes ${forms}, not ${describe(source)}.`);
  }
  return (name) => {
    const file = Object.hasOwn(source, name) ? source[name] : undefined;
    if (typeof file === 'string' || file instanceof URL) return access.resolve(String(file));
    if (file instanceof Blob) return file;
    if (ArrayBuffer.isView(file)) return new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
    if (file?.byteLength !== undefined) return new Uint8Array(file);
    throw new TstError(`The bundle's files lack "${name}". Pass its bytes or its URL under that name.`, 'not-found');
  };
}
