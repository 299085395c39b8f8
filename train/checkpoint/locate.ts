import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { packagePath } from '../paths.js';

/** What a run's folder holds. */
export const RUN_FILES = {
  last: 'last.safetensors',
  best: 'best.safetensors',
  log: 'log.jsonl',
  config: 'config.json',
  model: 'model',
};

/** The checkpoint that a run's folder, a checkpoint's file or a shipped model's name stands for. */
export function locateCheckpoint(name: string): string {
  if (existsSync(name) && statSync(name).isFile()) return name;
  const inRun = basename(name) === RUN_FILES.model ? [join(name, '..', RUN_FILES.best)] : [];
  const shipped = /^[a-z]+$/.test(name) ? [packagePath(`assets/checkpoints/${name}.safetensors`)] : [];
  const found = [join(name, RUN_FILES.best), join(name, RUN_FILES.last), ...inRun, ...shipped].find(existsSync);
  if (found) return found;
  throw new TstError(
    `${name} holds no checkpoint. Give a folder that tst train wrote, a .safetensors file from one, or a shipped model's name.`,
    'not-found',
  );
}
