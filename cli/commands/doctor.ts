import type { Command } from 'commander';
import { TstError } from '../../runtime/src/errors.js';

interface Options {
  setupTensorflow?: boolean;
  libtensorflow?: string;
  json?: boolean;
}

async function doctor({ setupTensorflow, libtensorflow, json }: Options): Promise<void> {
  if (libtensorflow !== undefined && !setupTensorflow)
    throw new TstError('--libtensorflow goes with --setup-tensorflow. Give both.');
  if (setupTensorflow) {
    const { setUpTensorflow } = await import('../../train/engine/tensorflow-setup.js');
    await setUpTensorflow(libtensorflow, console.error);
  }
  const { describeDiagnosis, diagnose } = await import('../diagnosis.js');
  const diagnosis = await diagnose();
  console.log(json ? JSON.stringify(diagnosis, null, 2) : describeDiagnosis(diagnosis).join('\n'));
}

export function register(program: Command): void {
  program
    .command('doctor')
    .description('show which engines and devices work here, and how to enable the rest')
    .option('--setup-tensorflow', "first set up the tensorflow engine, from Google's download")
    .option('--libtensorflow <folder>', 'set it up from this folder, which holds lib and include')
    .option('--json', 'write the findings as JSON')
    .action(doctor);
}
