import { existsSync } from 'node:fs';
import { appendFile, mkdir, rename, rm, rmdir, stat, truncate } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { MANIFEST_FILE } from '../../runtime/src/manifest.js';
import { explained, partialOf, writeAtomically } from '../checkpoint/atomic.js';
import { readCheckpoint, writeCheckpoint, type Checkpoint } from '../checkpoint/checkpoint.js';
import { RUN_FILES } from '../checkpoint/locate.js';
import { lockFolder } from './lock.js';

type Kept = 'last' | 'best';

/** A run's files, which one process holds at a time. */
export class RunFolder {
  /** The log's length. A checkpoint records it, so that a resumed run drops the lines of the steps that it repeats. */
  logBytes = 0;

  private constructor(
    readonly folder: string,
    readonly close: () => Promise<void>,
  ) {}

  static async open(folder: string, { resume = false, overwrite = false } = {}): Promise<RunFolder> {
    const made = await explained(folder, () => mkdir(resolve(folder), { recursive: true }));
    const unlock = await lockFolder(folder);
    const run = new RunFolder(folder, async () => {
      await unlock();
      // Only empty folders go, so only those of a command that failed before it wrote anything.
      for (let path = resolve(folder); made && path.length >= made.length; path = dirname(path)) {
        await rmdir(path).catch(() => {});
      }
    });
    const refusal = run.refusal(resume, overwrite);
    if (!refusal) return run;
    await run.close();
    throw new TstError(refusal);
  }

  /** Why a run may not be written here, if something would be lost. */
  private refusal(resume: boolean, overwrite: boolean): string | undefined {
    const has = (file: keyof typeof RUN_FILES): boolean => existsSync(this.path(file));
    if (has('model') && !existsSync(join(this.path('model'), MANIFEST_FILE))) {
      return `${this.path('model')} is not a bundle, and the run would replace it. Move it, or choose another --out.`;
    }
    if (overwrite) return undefined;
    if (has('last')) {
      const choices = 'Add --resume to go on with it, --overwrite to replace it, or choose another --out';
      return resume ? undefined : `${this.folder} already holds a run. ${choices}.`;
    }
    const taken = (['best', 'model', 'log', 'config'] as const).find(has);
    if (!taken) return undefined;
    const found = `${this.folder} holds ${RUN_FILES[taken]}, but no ${RUN_FILES.last} to resume from`;
    return `${found}. Add --overwrite to replace it, or choose another --out${taken === 'best' ? ' and fine-tune with --init' : ''}.`;
  }

  path(file: keyof typeof RUN_FILES): string {
    return join(this.folder, RUN_FILES[file]);
  }

  async read(which: Kept): Promise<Checkpoint | undefined> {
    return existsSync(this.path(which)) ? readCheckpoint(this.path(which)) : undefined;
  }

  write(which: Kept, checkpoint: Checkpoint): Promise<void> {
    return writeCheckpoint(this.path(which), checkpoint);
  }

  /** Removes an earlier run's files, but for its last checkpoint: until that is replaced, the folder can be resumed. */
  async clear(): Promise<void> {
    // The bundle is moved first, so that a kill cannot leave half of it under its own name.
    const discarded = join(this.folder, '.model.partial');
    await rm(discarded, { recursive: true, force: true });
    if (existsSync(this.path('model'))) await rename(this.path('model'), discarded);
    await rm(discarded, { recursive: true, force: true });
    for (const file of ['best', 'log', 'config'] as const) await rm(this.path(file), { force: true });
  }

  async begin(config: object, logBytes: number): Promise<void> {
    for (const file of ['last', 'best'] as const) await rm(partialOf(this.path(file)), { force: true });
    await writeAtomically(this.path('config'), `${JSON.stringify(config, null, 2)}\n`);
    await explained(this.path('log'), () => appendFile(this.path('log'), ''));
    this.logBytes = Math.min(logBytes, (await stat(this.path('log'))).size);
    await truncate(this.path('log'), this.logBytes);
  }

  async log(entry: object): Promise<void> {
    const rounded = (_: string, value: unknown): unknown =>
      typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(5)) : value;
    const line = `${JSON.stringify(entry, rounded)}\n`;
    await explained(this.path('log'), () => appendFile(this.path('log'), line));
    this.logBytes += Buffer.byteLength(line);
  }
}
