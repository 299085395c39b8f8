import { open, rename, rm } from 'node:fs/promises';
import { TstError } from '../../runtime/src/errors.js';

const REASONS = new Map([
  ['ENOSPC', 'the disk is full. Free some space'],
  ['EDQUOT', 'the disk quota is used up. Free some space'],
  ['EFBIG', 'the file would pass the size limit. Choose another disk'],
  ['EACCES', 'permission is denied. Choose another folder'],
  ['EPERM', 'permission is denied. Choose another folder'],
  ['EROFS', 'the disk is read-only. Choose another folder'],
  ['ENOTDIR', 'a part of that path is a file. Choose another folder'],
  ['EEXIST', 'a file has that name. Choose another folder'],
  ['EISDIR', 'a folder has that name. Choose another name'],
  ['EBUSY', 'it is a mount point, or in use. Choose a new folder inside it'],
  ['ENAMETOOLONG', 'the name is too long. Choose a shorter one'],
  ['ENOENT', 'its folder does not exist. Choose another folder'],
]);

/** Turns the failures that a user can mend into a message that says how. */
export async function explained<T>(path: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    const reason = REASONS.get((error as NodeJS.ErrnoException).code ?? '');
    throw reason ? new TstError(`Cannot write ${path}: ${reason}.`, 'usage', { cause: error }) : error;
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
