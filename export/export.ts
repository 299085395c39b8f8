// Checkpoint -> bundle. docs/formats.md describes both.
import { createHash } from 'node:crypto';
import { classifierGraph } from '../graphs/classifier.js';
import { REWRITERS } from '../graphs/index.js';
import type { Source } from '../graphs/layers.js';
import { TstError } from '../runtime/src/errors.js';
import { BUNDLE_FORMAT, MANIFEST_FILE, type Manifest } from '../runtime/src/manifest.js';
import type { Checkpoint } from '../train/checkpoint/checkpoint.js';
import { writeFolder } from './folder.js';
import { storeFloat32, storeInt8 } from './quantise.js';

export interface ExportOptions {
  int8?: boolean;
}

const [VOCABULARY, FLUENCY] = ['vocabulary.json', 'fluency.bin'];

/** A bundle's manifest, and its other files by name. The same checkpoint always gives the same bytes. */
export function buildBundle(
  checkpoint: Checkpoint,
  { int8 }: ExportOptions = {},
): { manifest: Manifest; files: Map<string, Uint8Array> } {
  const { config, styles, targets, corpus, ancestors, progress, validation } = checkpoint;
  const rewriter = REWRITERS.get(config.method);
  if (!rewriter)
    throw new TstError(`This tst cannot export the method "${config.method}". Update tst.`, 'newer-format');
  const source = { weights: checkpoint.tensors as Source['weights'], store: int8 ? storeInt8 : storeFloat32 };
  const graphs = Object.entries({ ...rewriter(source), classifier: classifierGraph(source) });
  const files = new Map<string, Uint8Array>([
    ...graphs.map(([name, bytes]): [string, Uint8Array] => [`${name}.onnx`, bytes]),
    [VOCABULARY, Buffer.from(JSON.stringify(checkpoint.vocabulary))],
    [FLUENCY, checkpoint.fluency],
  ]);
  const listed = [...files].map(([name, bytes]) => [
    name,
    { sha256: createHash('sha256').update(bytes).digest('hex'), bytes: bytes.length },
  ]);
  const manifest: Manifest = {
    format: BUNDLE_FORMAT,
    method: config.method,
    styles,
    targets,
    tokenizer: { version: checkpoint.tokenizer, maxTokens: config.data.maxTokens },
    decoding: { ...checkpoint.decoding, drafts: checkpoint.decoding.copy, rerank: config.rerank },
    graphs: Object.fromEntries(graphs.map(([name]) => [name, `${name}.onnx`])) as Manifest['graphs'],
    vocabulary: VOCABULARY,
    fluency: FLUENCY,
    files: Object.fromEntries(listed),
    training: { weights: int8 ? 'int8' : 'float32', corpus, steps: progress.steps, ancestors, validation, config },
  };
  return { manifest, files };
}

export async function exportBundle(checkpoint: Checkpoint, folder: string, options?: ExportOptions): Promise<Manifest> {
  const { manifest, files } = buildBundle(checkpoint, options);
  await writeFolder(
    folder,
    new Map<string, Uint8Array | string>([...files, [MANIFEST_FILE, `${JSON.stringify(manifest, null, 2)}\n`]]),
  );
  return manifest;
}
