import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { writing } from '../writing.js';
import { MODEL_LIST, type SiteFile } from './site.js';

/** Writes a site into a folder that is new, empty, or holds an earlier one. */
export function writeSite(site: ReadonlyMap<string, SiteFile>, folder: string): Promise<void> {
  return writing(folder, async () => {
    await mkdir(folder, { recursive: true });
    const isEarlierSite = [MODEL_LIST, 'ort'].every((name) => existsSync(join(folder, name)));
    if (!isEarlierSite && (await readdir(folder)).some((name) => !name.startsWith('.'))) {
      throw new TstError(`${folder} holds other files, which the site could overwrite. Give a new or empty folder.`);
    }
    for (const [url, file] of site) {
      const target = join(folder, url);
      await mkdir(dirname(target), { recursive: true });
      await ('path' in file ? copyFile(file.path, target) : writeFile(target, file.content));
    }
  });
}
