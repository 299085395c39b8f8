import { TstError } from '../errors.js';
import { type Manifest, MANIFEST_FILE, parseManifest } from '../manifest.js';
import { Vocabulary } from '../text/vocabulary.js';
import type { LoadOptions, ModelSource } from '../types.js';
import { FileCache } from './cache.js';
import { download, shown } from './download.js';
import { type FileAccess, locate, type Place } from './locate.js';

const MAX_MANIFEST_BYTES = 16 << 20;

/** A bundle in memory, with every file checked against the manifest. */
export interface Bundle {
  readonly manifest: Manifest;
  readonly vocabulary: Vocabulary;
  readonly files: ReadonlyMap<string, Uint8Array>;
}

const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
const isRemote = (place: Place): place is URL => place instanceof URL && /^https?:$/.test(place.protocol);
const label = (name: string, place: Place): string =>
  place instanceof URL && place.protocol !== 'data:' ? shown(place).replace(/^file:\/\//, '') : name;

/** The error for something that hosts and tools put in a file's place. */
function impostor(bytes: Uint8Array, where: string): TstError | undefined {
  const head = decode(bytes.subarray(0, 64)).trimStart();
  if (head.startsWith('<')) {
    const advice = where.includes('/.vite/')
      ? 'Vite moved the package: add "@tst/models", "@tst/runtime" and "onnxruntime-web" to optimizeDeps.exclude.'
      : 'The server answers unknown paths with a page: check that the bundle is served at this address.';
    return new TstError(`${where} is an HTML page, not the model's file. ${advice}`, 'html');
  }
  if (!head.startsWith('version https://git-lfs')) return undefined;
  return new TstError(`${where} is a Git LFS pointer, not the file. Run "git lfs pull".`, 'corrupt');
}

async function sha256(bytes: Uint8Array): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as BufferSource));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** What is wrong with a file, if anything. Browsers offer no SHA-256 to pages on plain HTTP: there the size must do. */
async function fault(
  bytes: Uint8Array,
  entry: Manifest['files'][string],
  where: string,
): Promise<TstError | undefined> {
  const sized = bytes.length === entry.bytes;
  if (sized && (!globalThis.crypto?.subtle || (await sha256(bytes)) === entry.sha256)) return undefined;
  const advice = 'Copy the whole bundle again, unchanged.';
  return (
    impostor(bytes, where) ??
    (bytes.length < entry.bytes
      ? new TstError(`${where} is cut off: it has ${bytes.length} of ${entry.bytes} bytes. ${advice}`, 'truncated')
      : new TstError(`${where} does not match its checksum in the manifest. ${advice}`, 'corrupt'))
  );
}

function parseVocabulary(bytes: Uint8Array, name: string): Vocabulary {
  try {
    const words: unknown = JSON.parse(decode(bytes));
    if (Array.isArray(words) && words.every((word) => typeof word === 'string' && word)) return new Vocabulary(words);
  } catch {
    // Reported below.
  }
  throw new TstError(`${name} is not a JSON list of words. Export the bundle again.`, 'corrupt');
}

export async function readBundle(source: ModelSource, access: FileAccess, given: LoadOptions): Promise<Bundle> {
  const find = locate(source, access);
  const cache = given.cache === false ? undefined : await FileCache.open();
  // One file's failure stops the other downloads.
  const downloads = new AbortController();
  const stop = (): void => downloads.abort(given.signal?.reason);
  const options = { ...given, signal: downloads.signal };

  const read = async (place: Place, limit: number, onBytes: (count: number) => void): Promise<Uint8Array> => {
    if (place instanceof Blob) return new Uint8Array(await place.arrayBuffer());
    if (!(place instanceof URL)) return place;
    if (place.protocol === 'file:' && access.readFile) return access.readFile(place, limit);
    return download(place, limit, options, onBytes);
  };

  /** From the network first, so that a new version is seen, and from the cache when there is no network. */
  const readManifest = async (place: Place): Promise<Uint8Array> => {
    try {
      return await read(place, MAX_MANIFEST_BYTES, () => {});
    } catch (error) {
      const offline = error instanceof TstError && error.code === 'network' && error.cause !== undefined;
      const kept = offline && isRemote(place) ? await cache?.get(place) : undefined;
      if (!kept) throw error;
      return kept;
    }
  };

  given.signal?.throwIfAborted();
  given.signal?.addEventListener('abort', stop);
  try {
    const home = find(MANIFEST_FILE);
    const manifestBytes = await readManifest(home);
    const wrong = impostor(manifestBytes, label(MANIFEST_FILE, home));
    if (wrong) throw wrong;
    const manifest = parseManifest(decode(manifestBytes), label(MANIFEST_FILE, home));

    const { encoder, generator, decoder, words, classifier } = manifest.graphs;
    const needed = [encoder, generator ?? encoder, decoder, words, classifier, manifest.vocabulary, manifest.fluency];
    const names = [...new Set(needed)];
    const total = names.reduce((sum, name) => sum + manifest.files[name].bytes, 0);
    let loaded = 0;

    const readFile = async (file: string): Promise<[string, Uint8Array]> => {
      const place = find(file);
      const entry = manifest.files[file];
      let counted = 0;
      const report = (count: number): void => {
        const more = Math.min(count, entry.bytes) - counted;
        counted += more;
        if (more > 0) given.onProgress?.({ file, loaded: (loaded += more), total });
      };
      let bytes = isRemote(place) ? await cache?.get(place) : undefined;
      if (!bytes || (await fault(bytes, entry, file))) {
        bytes = await read(place, Math.max(entry.bytes, 1 << 16), report);
        const error = await fault(bytes, entry, label(file, place));
        if (error) throw error;
        if (isRemote(place)) await cache?.put(place, bytes);
      }
      report(entry.bytes);
      return [file, bytes];
    };
    const files = new Map(await Promise.all(names.map(readFile)));
    if (isRemote(home)) await cache?.put(home, manifestBytes);
    return { manifest, files, vocabulary: parseVocabulary(files.get(manifest.vocabulary)!, manifest.vocabulary) };
  } finally {
    given.signal?.removeEventListener('abort', stop);
    stop();
  }
}
