import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const TFJS_NODE = '@tensorflow/tfjs-node-gpu';

/** The key under which the set-up folder's stand-in for TF.js finds ours on `globalThis`. */
export const SHARED_TFJS = 'tst.tfjs';

export const HOW_TO_SET_UP =
  'Run tst doctor --setup-tensorflow, with --libtensorflow DIR to use a libtensorflow that you have';

/** Where the engine is set up. It is outside any project, so that `npm ci` leaves it alone. */
export function tensorflowHome(): string {
  const data = process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
  return resolve(process.env.TST_TENSORFLOW_DIR || join(data, 'tst', 'tensorflow'));
}

/** The folder of tfjs-node-gpu: the one that was set up, or else one installed beside this package. */
export function findTensorflow(): string | undefined {
  const setUp = join(tensorflowHome(), 'node_modules', TFJS_NODE);
  if (existsSync(setUp)) return setUp;
  try {
    return dirname(createRequire(import.meta.url).resolve(`${TFJS_NODE}/package.json`));
  } catch {
    return undefined;
  }
}

const revision = (text: string): number => Number(/libstdc\+\+\.so\.6\.0\.(\d+)/.exec(text)?.[1]);

/**
 * The C++ library that came with libtensorflow, if it is newer than the one that this process has loaded.
 * A process has only one, so libtensorflow then loads only in a process that preloads its own.
 */
export function neededPreload(): string | undefined {
  const folder = process.platform === 'linux' ? findTensorflow() : undefined;
  const link = folder && join(folder, 'deps', 'lib', 'libstdc++.so.6');
  if (!link || !existsSync(link)) return undefined;
  const library = realpathSync(link);
  return revision(library) > revision(readFileSync('/proc/self/maps', 'utf8')) ? library : undefined;
}

/** The environment for a Node process that is to load the engine. */
export function tensorflowEnvironment(): NodeJS.ProcessEnv {
  const library = neededPreload();
  if (!library) return process.env;
  return { ...process.env, LD_PRELOAD: [library, process.env.LD_PRELOAD].filter(Boolean).join(':') };
}

/** Starts this command again, as the same process, if libtensorflow could not load otherwise. Call it before any work. */
export function restartForTensorflow(): void {
  const library = neededPreload();
  const restart = join(tensorflowHome(), 'restart.node');
  if (!library || process.env.LD_PRELOAD?.includes(library) || !existsSync(restart)) return;
  process.env.LD_PRELOAD = tensorflowEnvironment().LD_PRELOAD;
  process.dlopen({ exports: {} }, restart);
}

/** Whether NVIDIA's driver is there, on Linux or under WSL. */
export function hasGpuDriver(): boolean {
  return ['/dev/nvidiactl', '/dev/dxg'].some((device) => existsSync(device));
}
