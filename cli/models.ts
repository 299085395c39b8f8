import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { TstError } from '../runtime/src/errors.js';
import { packagePath } from '../train/paths.js';
import type { NamedBundle } from './playground/site.js';

const isBundle = (folder: string): boolean => existsSync(join(folder, 'manifest.json'));

/** The names of the models that come with the package. */
export function shippedModels(): string[] {
  const folder = packagePath('assets', 'models');
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => isBundle(join(folder, name)))
    .sort();
}

/** The bundle that `--model` means: a bundle's folder, a run's folder, or else a shipped model's name. */
export function resolveModel(nameOrFolder: string): string {
  const bundle = [nameOrFolder, join(nameOrFolder, 'model')].find(isBundle);
  if (bundle !== undefined) return resolve(bundle);
  const shipped = shippedModels();
  if (shipped.includes(nameOrFolder)) return packagePath('assets', 'models', nameOrFolder);
  const cause = existsSync(nameOrFolder)
    ? `${nameOrFolder} holds no manifest.json`
    : `There is no model "${nameOrFolder}"`;
  const names = shipped.length > 0 ? `, or one of: ${shipped.join(', ')}` : '';
  throw new TstError(`${cause}. Give a folder that tst train or tst export wrote${names}.`, 'not-found');
}

/** The bundles that several `--model` options mean, each under a name of its own. */
export function namedBundles(models: string[]): NamedBundle[] {
  const taken = new Set<string>();
  return [...new Set(models.map(resolveModel))].map((folder) => {
    // Every run's bundle is called "model", so it goes by its run's name.
    const base = basename(basename(folder) === 'model' ? dirname(folder) : folder);
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
    taken.add(name);
    return { name, folder };
  });
}
