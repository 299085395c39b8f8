import type { Command } from 'commander';
import type { CorpusOptions } from '../train/data/options.js';

export function addCorpusOptions(command: Command): Command {
  return command;
}

export function corpusOptions(parsed: object): CorpusOptions {
  const { seed } = parsed as CorpusOptions;
  return { seed };
}
