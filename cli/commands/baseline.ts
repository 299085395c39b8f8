import { existsSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { TstError } from '../../runtime/src/errors.js';
import { SPLITS, type Corpus, type Split } from '../../train/data/corpus.js';
import { addCorpusOptions, corpusOptions } from '../corpus-options.js';
import { integer, repeated } from '../options.js';
import { prepareFile, writing } from '../writing.js';

interface Options {
  out: string;
  split: Split[];
  to?: string[];
  threshold: number;
  force?: boolean;
}

interface Job {
  from: number;
  to: number;
  files: { path: string; sources: string[] }[];
}

function splits(text: string): Split[] {
  const names = text.split(',');
  const known = SPLITS.filter((split) => names.includes(split));
  if (known.length < new Set(names).size) throw new InvalidArgumentError(`Give some of ${SPLITS.join(',')}.`);
  return known;
}

function ratio(text: string): number {
  const value = Number(text);
  if (!(value > 1 && Number.isFinite(value))) throw new InvalidArgumentError('Give a number above 1.');
  return value;
}

/** For each direction that has text to rewrite, the files to write, named as `tst evaluate --outputs` reads them. */
function plan({ styles, texts }: Corpus, { out, split, to }: Options): Job[] {
  return styles
    .flatMap((source, from) =>
      styles.map((target, into) => ({
        from,
        to: into,
        files: split
          .filter((name) => from !== into && (to?.includes(target) ?? true) && texts[name][from].length > 0)
          .map((name) => ({
            path: join(out, styles.length === 2 ? `${name}.${source}` : `${name}.${source}.${target}`),
            sources: texts[name][from],
          })),
      })),
    )
    .filter(({ files }) => files.length > 0);
}

async function template(path: string, options: Options): Promise<void> {
  const { loadCorpus } = await import('../../train/data/load.js');
  const { styleIndex } = await import('../../train/evaluate/directions.js');
  const { TemplateMethod } = await import('../../train/baselines/template.js');
  const corpus = await loadCorpus(path, corpusOptions(options));
  options.to?.forEach((style) => styleIndex(corpus, style));
  // The outputs have the same names as a corpus's own files.
  if (existsSync(options.out) && realpathSync(options.out) === realpathSync(path)) {
    throw new TstError(`${options.out} is the corpus itself. Give --out another folder.`);
  }
  const directions = plan(corpus, options);
  if (directions.length === 0) {
    throw new TstError(`The corpus has no ${options.split.join(' or ')} text to rewrite. Change --split or --to.`);
  }
  for (const { path: file } of directions.flatMap(({ files }) => files)) {
    if (existsSync(file) && !options.force) throw new TstError(`${file} exists. Add --force, or give another --out.`);
    await prepareFile(file);
  }

  const method = new TemplateMethod(corpus, options);
  for (const { from, to, files } of directions) {
    const rewrite = method.direction(from, to);
    for (const { path: file, sources } of files) {
      const outputs = sources.map(rewrite);
      await writing(file, () => writeFile(file, outputs.map((output) => `${output}\n`).join('')));
      const changed = outputs.filter((output, line) => output !== sources[line]).length;
      console.error(`Wrote ${file}: ${changed} of ${sources.length} lines changed`);
    }
  }
}

export function register(program: Command): void {
  const command = program
    .command('baseline')
    .description('rewrite a corpus by a simple method, to give tst evaluate something to compare with')
    .addHelpText('after', '\nThe plain autoencoder is trained: tst train CORPUS --method cae --preset autoencoder')
    .command('template')
    .description("swap each text's style markers for those of the most similar text in the target style")
    .argument('<corpus>', 'a corpus folder or file')
    .requiredOption('--out <folder>', 'where to write the rewrites, for tst evaluate --outputs')
    .option('--split <list>', 'the texts to rewrite; add train for reverse PPL', splits, ['dev', 'test'])
    .option('--to <style>', 'only this target style (repeatable)', repeated)
    .option('--threshold <ratio>', 'how many times as frequent in its own style a marker is', ratio, 5)
    .option('--force', 'replace files that exist')
    .option('--seed <number>', 'decides the splits that the corpus lacks', integer(0), 1);
  addCorpusOptions(command).action(template);
}
