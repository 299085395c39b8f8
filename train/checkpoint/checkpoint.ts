// A checkpoint is one safetensors file, so that one rename replaces all of it. docs/formats.md describes it.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { Values } from '../../runtime/src/decode/graph.js';
import { TstError } from '../../runtime/src/errors.js';
import { writeAtomically } from './atomic.js';
import { fromHalves, toHalves } from './half.js';
import { bytesOf, decodeMetadata, decodeTensors, encodeSafetensors, type StoredTensor } from './safetensors.js';

export const CHECKPOINT_FORMAT = 1;
/** The optimiser's tensors start with this. */
export const OPTIMISER = 'adam/';
const FLUENCY = 'statistics/fluency';

const amount = z.number().min(0);

const figures = z.object({
  accuracy: amount,
  selfBleu: amount,
  /** Against the dev set's references, where it has some. */
  bleu: amount.optional(),
  copied: amount,
  /** Whether nearly every input got the same output. */
  collapsed: z.boolean(),
  /** What the best checkpoint is chosen by. */
  score: z.number(),
});

const progress = z.object({
  steps: z.object({ classifier: amount, 'warm-up': amount, main: amount }),
  /** How far the warm-up and the main stage have come together, from 0 to 1. */
  fraction: amount,
  classifierDone: z.boolean(),
  seconds: amount,
  minutes: amount.optional(),
  logBytes: amount,
});

const description = z.object({
  config: z.looseObject({
    method: z.string(),
    preset: z.string(),
    seed: z.number(),
    data: z.looseObject({ maxTokens: z.number() }),
    rerank: z.object({
      model: z.number(),
      style: z.number(),
      residue: z.number(),
      fluency: z.number(),
      content: z.number(),
    }),
  }),
  styles: z.array(z.string()).min(2),
  targets: z.array(z.string()).min(1),
  tokenizer: z.number(),
  vocabulary: z.array(z.string()),
  decoding: z.object({ copy: z.boolean(), needsSource: z.boolean() }),
  /** `texts` counts each style's training texts. `pairs` is the hash of the aligned examples. */
  corpus: z.object({ hash: z.string(), texts: z.array(amount), pairs: z.string().optional() }),
  /** The runs that this one was fine-tuned from, oldest first. */
  ancestors: z.array(z.object({ corpus: z.string(), steps: progress.shape.steps })),
  progress,
  validation: figures.optional(),
});

export type Figures = z.infer<typeof figures>;
export type Progress = z.infer<typeof progress>;
export type Description = z.infer<typeof description>;

export interface Checkpoint extends Description {
  /** The weights, and in a checkpoint to resume from the optimiser's moments. */
  tensors: Values;
  /** The bundle's n-gram tables. */
  fluency: Uint8Array;
}

export function weightsOnly(tensors: Values): Values {
  return Object.fromEntries(Object.entries(tensors).filter(([name]) => !name.startsWith(OPTIMISER)));
}

function digest(json: string, tensors: Map<string, StoredTensor>): string {
  const hash = createHash('sha256').update(json);
  for (const name of [...tensors.keys()].sort()) {
    hash.update(`${name}[${tensors.get(name)!.dims.join()}]`).update(bytesOf(tensors.get(name)!));
  }
  return hash.digest('hex');
}

export function encodeCheckpoint({ tensors, fluency, ...rest }: Checkpoint, { half = false } = {}): Uint8Array {
  const stored = new Map<string, StoredTensor>();
  for (const [name, { dims, data }] of Object.entries(tensors)) {
    stored.set(name, { dims, data: half ? toHalves(data as Float32Array) : (data as Float32Array) });
  }
  stored.set(FLUENCY, { dims: [fluency.length], data: fluency });
  const tst = JSON.stringify(rest);
  const metadata = { tst_format: String(CHECKPOINT_FORMAT), tst, sha256: digest(tst, stored) };
  return encodeSafetensors({ metadata, tensors: stored });
}

/** `where` names the file in errors. */
export function parseCheckpoint(file: Uint8Array, where: string): Checkpoint {
  try {
    const { tst_format: format, tst, sha256 } = decodeMetadata(file);
    if (!/^[1-9]\d*$/.test(format ?? '')) throw new Error('tst did not write it');
    if (Number(format) > CHECKPOINT_FORMAT) {
      const message = `${where} has format ${format}, and this tst reads up to format ${CHECKPOINT_FORMAT}. Update tst.`;
      throw new TstError(message, 'newer-format');
    }
    const stored = decodeTensors(file);
    if (digest(tst, stored) !== sha256) throw new Error('its content does not match its checksum');
    const fluency = bytesOf(stored.get(FLUENCY)!);
    stored.delete(FLUENCY);
    const tensors = [...stored].map(([name, { dims, data }]) => [
      name,
      { dims, data: data instanceof Uint16Array ? fromHalves(data) : data },
    ]);
    return { ...description.parse(JSON.parse(tst)), tensors: Object.fromEntries(tensors), fluency };
  } catch (error) {
    if (error instanceof TstError) throw error;
    const reason = error instanceof Error && error.name === 'Error' ? error.message : 'its header is damaged';
    throw new TstError(`${where} is not a whole checkpoint: ${reason}. Use another copy of it.`, 'corrupt');
  }
}

export async function readCheckpoint(path: string): Promise<Checkpoint> {
  const file = await readFile(path).catch((error: Error) => {
    throw new TstError(`Cannot read the checkpoint ${path}: ${error.message}.`, 'not-found');
  });
  return parseCheckpoint(file, path);
}

export function writeCheckpoint(path: string, checkpoint: Checkpoint, options?: { half?: boolean }): Promise<void> {
  return writeAtomically(path, encodeCheckpoint(checkpoint, options));
}
