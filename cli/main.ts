#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { TstError } from '../runtime/src/errors.js';

type Loader = () => Promise<{ register(program: Command): void }>;

// A command's file imports only what its options need, and the rest when it runs, so that each one starts quickly.
const transfer: Loader = () => import('./commands/transfer.js');
const commands: Loader[] = [
  () => import('./commands/train.js'),
  () => import('./commands/export.js'),
  () => import('./commands/evaluate.js'),
  () => import('./commands/baseline.js'),
  () => import('./commands/rate.js'),
  () => import('./commands/nearest.js'),
  transfer,
  () => import('./commands/serve.js'),
  () => import('./commands/sweep.js'),
  () => import('./commands/worker.js'),
  () => import('./commands/data.js'),
  () => import('./commands/playground.js'),
  () => import('./commands/doctor.js'),
  () => import('./tensorflow-restart.js'),
];

const program = new Command('tst')
  .description('Learn to rewrite text from one style into another, from unpaired examples.')
  .exitOverride()
  .showHelpAfterError('Add --help to see the options.');

try {
  // A script may start tst transfer for every sentence, so it does not wait for the other commands' files.
  const needed = process.argv[2] === 'transfer' ? [transfer] : commands;
  for (const command of await Promise.all(needed.map((load) => load()))) command.register(program);
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof TstError) {
    console.error(`error: ${error.message}`);
    process.exitCode = 2;
  } else {
    console.error(error);
    process.exitCode = 1;
  }
}
