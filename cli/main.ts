#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { TstError } from '../runtime/src/errors.js';

// A command's file imports only what its options need, and the rest when it runs, so that each one starts quickly.
const commands: (() => Promise<{ register(program: Command): void }>)[] = [
  () => import('./commands/train.js'),
  () => import('./commands/export.js'),
  () => import('./commands/evaluate.js'),
  () => import('./commands/baseline.js'),
  () => import('./commands/rate.js'),
  () => import('./commands/nearest.js'),
  () => import('./commands/transfer.js'),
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
  for (const command of await Promise.all(commands.map((load) => load()))) command.register(program);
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
