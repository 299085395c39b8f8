import { existsSync } from 'node:fs';
import { appendFile, mkdir, rm, rmdir, stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { explained, writeAtomically } from '../checkpoint/atomic.js';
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

  static async open(folder: string, mayExist: boolean): Promise<RunFolder> {
    const made = await explained(folder, () => mkdir(folder, { recursive: true }));
    const unlock = await lockFolder(folder);
    const run = new RunFolder(folder, async () => {
      await unlock();
      // This removes the folder only where the command failed before it wrote anything.
      if (made) await rmdir(folder).catch(() => {});
    });
    const taken = Object.values(RUN_FILES).find((name) => existsSync(join(folder, name)));
    if (mayExist || !taken) return run;
    await run.close();
    throw new TstError(
      `${folder} already holds a run (${taken}). Add --resume to go on with it, --overwrite to replace it, or choose another --out.`,
    );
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

  /** Removes an earlier run's files, and no others. */
  async clear(): Promise<void> {
    for (const name of Object.values(RUN_FILES)) await rm(join(this.folder, name), { recursive: true, force: true });
  }

  async begin(config: object, logBytes: number): Promise<void> {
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
