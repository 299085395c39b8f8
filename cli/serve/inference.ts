import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MANIFEST_FILE, parseManifest, type Manifest } from '../../runtime/src/manifest.js';
import type { Device, LoadOptions, TransferOptions } from '../../runtime/src/types.js';
import { Child } from '../child.js';
import type { NamedBundle } from '../playground/site.js';
import type { Runner } from './batcher.js';

/** What to do with some texts: rewrite them, or without `options` classify them. */
export interface Work {
  folder: string;
  options?: Omit<TransferOptions, 'signal'>;
}

export interface InferenceCall extends Work {
  load: Pick<LoadOptions, 'device' | 'threads'>;
  texts: string[];
}

export interface InferenceAnswer {
  results: unknown[];
  device: Device;
  /** The process's resident memory. */
  bytes: number;
}

export interface ServedModel extends NamedBundle {
  manifest: Manifest;
  device: Device;
}

export interface Inference {
  models: ServedModel[];
  runners: Runner<Work>[];
  /** The processes' resident memory, as of each one's last batch. */
  bytes(): number;
  close(): Promise<unknown>;
}

/** Starts the processes and loads every model in each, so that a bad bundle is found before the port opens. */
export async function startInference(
  bundles: NamedBundle[],
  processes: number,
  load: InferenceCall['load'],
): Promise<Inference> {
  const script = new URL('./inference-main.js', import.meta.url);
  const children = Array.from({ length: processes }, () => new Child<InferenceCall, InferenceAnswer>(script));
  const memory = children.map(() => 0);
  const close = (): Promise<unknown> => Promise.all(children.map((child) => child.stop()));
  const calls = children.map((child, index) => async (work: Work, texts: string[]) => {
    const answer = await child.call({ ...work, load, texts });
    memory[index] = answer.bytes;
    return answer;
  });

  try {
    const models: ServedModel[] = [];
    for (const { name, folder } of bundles) {
      const [{ device }] = await Promise.all(calls.map((call) => call({ folder }, [])));
      const path = join(folder, MANIFEST_FILE);
      models.push({
        name,
        folder,
        device,
        manifest: parseManifest(new TextDecoder().decode(await readFile(path)), path),
      });
    }
    return {
      models,
      runners: calls.map((call) => async (work, texts) => (await call(work, texts)).results),
      bytes: () => memory.reduce((sum, bytes) => sum + bytes),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
