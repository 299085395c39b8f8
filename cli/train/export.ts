import { basename } from 'node:path';
import { exportBundle } from '../../export/export.js';
import { TstError } from '../../runtime/src/errors.js';
import { writeAtomically } from '../../train/checkpoint/atomic.js';
import { encodeCheckpoint, parseCheckpoint, readCheckpoint, weightsOnly } from '../../train/checkpoint/checkpoint.js';
import { locateCheckpoint, RUN_FILES } from '../../train/checkpoint/locate.js';
import { prepareFile } from '../writing.js';

export interface ExportRequest {
  out: string;
  int8?: boolean;
  /** Where to write a half-precision checkpoint. */
  weights?: string;
}

export async function runExport(run: string, { out, int8, weights }: ExportRequest): Promise<void> {
  const path = locateCheckpoint(run);
  const checkpoint = await readCheckpoint(path);
  if (checkpoint.progress.steps['warm-up'] + checkpoint.progress.steps.main === 0) {
    throw new TstError(`${path} holds a rewriter that has not been trained yet. Go on with tst train --resume.`);
  }
  if (weights !== undefined) {
    if (!weights.endsWith('.safetensors') || [RUN_FILES.last, RUN_FILES.best].includes(basename(weights))) {
      throw new TstError(`--weights takes a .safetensors file that is not a run's own, such as weights.safetensors.`);
    }
    await prepareFile(weights);
  }

  // With --weights the bundle is made from the rounded weights, so that the file gives exactly this bundle again.
  const half = weights && encodeCheckpoint({ ...checkpoint, tensors: weightsOnly(checkpoint.tensors) }, { half: true });
  const { files } = await exportBundle(half ? parseCheckpoint(half, weights) : checkpoint, out, { int8 });
  if (half) await writeAtomically(weights, half);
  const megabytes = Object.values(files).reduce((sum, { bytes }) => sum + bytes, 0) / 1e6;
  console.error(`Wrote a bundle of ${megabytes.toFixed(1)} MB.`);
  console.log(out);
}
