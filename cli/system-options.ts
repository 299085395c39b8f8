import { basename, dirname, resolve } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { TstError } from '../runtime/src/errors.js';
import type { Corpus } from '../train/data/corpus.js';
import type { Selection } from '../train/evaluate/directions.js';
import type { System } from '../train/evaluate/systems.js';
import { addCorpusOptions } from './corpus-options.js';
import { resolveModel } from './models.js';
import { integer, repeated } from './options.js';

export interface SystemOptions extends Selection {
  model?: string[];
  outputs?: string[];
  beam?: number[];
  strength?: number[];
  threads?: number;
  encoding?: string;
  seed: number;
}

function strength(text: string): number {
  const value = text.trim() === '' ? NaN : Number(text);
  if (!(value >= 0 && value <= 1)) throw new InvalidArgumentError('Give a number from 0 to 1.');
  return value;
}

/** A parser for numbers given as a list, or by repeating the option. */
function numbers(parse: (text: string) => number): (text: string, earlier?: number[]) => number[] {
  return (text, earlier = []) => [...new Set([...earlier, ...text.split(',').map((each) => parse(each))])];
}

/** The options of a command that compares systems on a corpus. */
export function addSystemOptions(command: Command): Command {
  command
    .argument('<corpus>', 'a corpus folder or file')
    .option('--model <model>', "a bundle's folder, a run's folder or a shipped model's name (repeatable)", repeated)
    .option('--outputs <folder...>', 'folders of SPLIT.STYLE files, each line the rewrite of that source line')
    .option(
      '--beam <widths>',
      'a row for each beam width of each model, such as 1,8 (1 is greedy)',
      numbers(integer(1)),
    )
    .option('--strength <values>', 'a row for each strength, from 0 to 1, of each model', numbers(strength))
    .addOption(new Option('--split <split>', 'the texts to rewrite').choices(['dev', 'test']).default('test'))
    .option('--to <style>', 'only this target style (repeatable; default: those with references, or all)', repeated)
    .option('--limit <lines>', 'only the first lines of each style', integer(1))
    .option('--threads <count>', 'the most processor threads to use', integer(1, 256))
    .option('--seed <number>', 'decides the splits that the corpus lacks, and what is drawn at random', integer(0), 1);
  return addCorpusOptions(command);
}

/** The models, then the folders. Each has its folder's name, or the path as given where two would share a name. */
export async function loadSystems(corpus: Corpus, options: SystemOptions): Promise<{ made: System[]; read: System[] }> {
  const { beam = [undefined], strength: strengths = [undefined], threads } = options;
  const [models, folders] = [options.model, options.outputs].map((paths) => [...new Set(paths)]);
  if (models.length === 0 && (options.beam || options.strength)) {
    throw new TstError('--beam and --strength say how a model decodes. Add --model.');
  }
  const bundles = models.map(resolveModel);
  const short = [...bundles, ...folders].map((path) =>
    basename(basename(path) === 'model' ? dirname(resolve(path)) : resolve(path)),
  );
  const taken = new Set(['copy', 'references']);
  const names = [...models, ...folders].map((path, index) => {
    const base = short.filter((name) => name === short[index]).length > 1 ? path : short[index];
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base} (${count})`;
    taken.add(name);
    return name;
  });

  const { folderSystem } = await import('../train/evaluate/systems.js');
  const reading = { encoding: options.encoding, onNote: console.error };
  const read = folders.map((folder, index) => folderSystem(corpus, folder, names[models.length + index], reading));
  const made: System[] = [];
  const decodings = beam.flatMap((width) => strengths.map((value) => ({ beam: width, strength: value })));
  for (const [index, bundle] of bundles.entries()) {
    const { modelSystems } = await import('../train/evaluate/model-system.js');
    made.push(...(await modelSystems(corpus, bundle, { name: names[index], decodings, threads })));
  }
  return { made, read };
}
