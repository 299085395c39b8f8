import { readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { reasonOf } from '../checks.js';
import { TstError } from '../errors.js';
import { MANIFEST_FILE } from '../manifest.js';
import type { FileAccess } from './locate.js';

export const nodeFiles: FileAccess = {
  resolve(location) {
    if (!/^(?:https?|file|data|blob):/i.test(location)) return pathToFileURL(location);
    if (!URL.canParse(location)) throw new TstError(`${JSON.stringify(location)} is not a valid URL.`);
    return new URL(location);
  },

  async readFile(url, limit) {
    const path = fileURLToPath(url);
    try {
      const entry = await stat(path);
      if (entry.isFile() && entry.size <= limit) return await readFile(path);
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      if (code !== 'ENOENT' && code !== 'ENOTDIR') {
        throw new TstError(`Could not read ${path} (${reasonOf(cause)}).`, 'usage', { cause });
      }
      const message = path.endsWith(MANIFEST_FILE)
        ? `There is no model at ${dirname(path)}: it has no ${MANIFEST_FILE}. Pass a bundle's folder, such as RUN/model, or a model imported from @tst/models.`
        : `${path} is missing. Copy the bundle's whole folder.`;
      throw new TstError(message, 'not-found', { cause });
    }
    throw new TstError(`${path} is too large, or is not a file. Copy the whole bundle again, unchanged.`, 'corrupt');
  },
};
