import { rmSync } from 'node:fs';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeFailure } from '../../train/data/failures.js';

export interface Output {
  /** Resolves once the text is taken, so that a slow reader holds the input back. */
  write(text: string): Promise<void>;
  /** Makes a file appear under its name, whole. */
  commit(): Promise<void>;
  /** Removes what was not committed. */
  close(): Promise<void>;
}

function standardOutput(): Output {
  // The same failure reaches the write that caused it.
  process.stdout.on('error', () => {});
  return {
    write: (text) =>
      new Promise((resolve, reject) =>
        process.stdout.write(text, (error) => (error ? reject(writeFailure('standard output', error)) : resolve())),
      ),
    commit: async () => {},
    close: async () => {},
  };
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Writes beside the file and renames at the end, so a failure loses nothing and a file can be rewritten in place. */
async function fileOutput(path: string): Promise<Output> {
  const fail = (error: unknown): never => {
    throw writeFailure(path, error);
  };
  const existing = await stat(path).catch(() => undefined);
  // A device or a pipe cannot be replaced.
  const direct = existing !== undefined && !existing.isFile();
  const target = existing && !direct ? await realpath(path) : path;
  const partial = direct ? undefined : join(dirname(target), `.${basename(target)}.${process.pid}.partial`);
  const file = await open(partial ?? path, 'w', existing?.mode).catch(fail);

  const interrupt = (signal: NodeJS.Signals): void => {
    if (partial) rmSync(partial, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, interrupt);

  // Gzip members that follow one another read as one file.
  const write = (text: string): Promise<void> =>
    file.writeFile(/\.gz$/i.test(path) ? gzipSync(text) : text).catch(fail);
  return {
    write,
    async commit(): Promise<void> {
      // An empty gzip file still needs a header.
      await write('');
      if (!partial) return;
      await file.sync().catch(fail);
      await file.close();
      await rename(partial, target).catch(fail);
    },
    async close(): Promise<void> {
      await file.close();
      if (partial) await rm(partial, { force: true });
      for (const signal of SIGNALS) process.off(signal, interrupt);
    },
  };
}

export async function openOutput(path?: string): Promise<Output> {
  return path === undefined || path === '-' || path === '/dev/stdout' ? standardOutput() : fileOutput(path);
}
