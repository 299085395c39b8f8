import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { packagePath } from '../paths.js';
import { findTensorflow, hasGpuDriver, tensorflowEnvironment } from './tensorflow-install.js';

export type Probe = { works: true; version: string; gpu: boolean } | { works: false; reason: string };

/** Tries the engine in a process of its own, since libtensorflow cannot be unloaded and may crash on loading. */
export async function probeTensorflow(): Promise<Probe> {
  const script = packagePath('dist', 'train', 'engine', 'tensorflow-probe-main.js');
  try {
    const { stdout } = await promisify(execFile)(process.execPath, [script], {
      env: tensorflowEnvironment(),
      timeout: 300_000,
    });
    return JSON.parse(stdout.trim().split('\n').at(-1)!) as Probe;
  } catch (error) {
    const { signal, stderr = '' } = error as { signal?: string; stderr?: string };
    return {
      works: false,
      reason: `libtensorflow crashed${signal ? ` with ${signal}` : ''}. ${stderr.trim().slice(-400)}`.trim(),
    };
  }
}

/** Starts no process unless the engine is set up and the machine has NVIDIA's driver. */
export async function tensorflowSeesGpu(): Promise<boolean> {
  if (!findTensorflow() || !hasGpuDriver()) return false;
  const probe = await probeTensorflow();
  return probe.works && probe.gpu;
}
