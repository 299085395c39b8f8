// Puts a bundle in place all at once.
import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, realpath, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { TstError } from '../runtime/src/errors.js';
import { MANIFEST_FILE, parseManifest } from '../runtime/src/manifest.js';
import { explained, writeDurably } from '../train/checkpoint/atomic.js';

const AS_THEY_ARE = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };

/** What the user keeps beside an earlier bundle, such as its card. A folder that holds no bundle is refused. */
async function otherEntries(folder: string): Promise<string[]> {
  const entries = existsSync(folder) ? await readdir(folder) : [];
  if (entries.length === 0) return [];
  try {
    const { files } = parseManifest(await readFile(join(folder, MANIFEST_FILE), 'utf8'));
    return entries.filter((name) => name !== MANIFEST_FILE && !Object.hasOwn(files, name));
  } catch {
    throw new TstError(`${folder} holds other files, and no bundle to replace. Choose a new or empty folder.`);
  }
}

/** The folder is built beside its place and renamed, so it never holds parts of two bundles. */
export function writeFolder(path: string, files: ReadonlyMap<string, Uint8Array | string>): Promise<void> {
  return explained(path, async () => {
    const folder = existsSync(path) ? await realpath(path) : resolve(path);
    if (`${process.cwd()}${sep}`.startsWith(join(folder, sep))) {
      throw new TstError(`A bundle replaces its whole folder, and ${path} holds the current one. Choose a new folder.`);
    }
    const [partial, old] = ['partial', 'old'].map((suffix) => join(dirname(folder), `.${basename(folder)}.${suffix}`));
    const remove = (target: string): Promise<void> => rm(target, { recursive: true, force: true });
    // An export that was killed between its two renames left the earlier bundle here.
    if (existsSync(old) && !existsSync(folder)) await rename(old, folder);
    const kept = await otherEntries(folder);
    await Promise.all([partial, old].map(remove));
    try {
      await mkdir(partial, { recursive: true });
      for (const name of kept) await cp(join(folder, name), join(partial, name), AS_THEY_ARE);
      for (const [name, bytes] of files) await writeDurably(join(partial, name), bytes);
      if (existsSync(folder)) await rename(folder, old);
      await rename(partial, folder);
      await remove(old);
    } finally {
      await remove(partial);
    }
  });
}
