import type { Command } from 'commander';
import { TstError } from '../../runtime/src/errors.js';
import { addCorpusOptions, corpusOptions } from '../corpus-options.js';
import { integer } from '../options.js';

interface Options {
  input?: string;
  style?: string;
  encoding?: string;
  json?: boolean;
}

async function run(path: string, texts: string[], options: Options): Promise<void> {
  const { input, style, encoding } = options;
  if (texts.length > 0 && input !== undefined) throw new TstError('Give texts or --input, not both.');
  if (texts.length === 0 && input === undefined && process.stdin.isTTY) {
    throw new TstError('There is no text to look up. Give texts, --input FILE or standard input.');
  }
  const { loadCorpus } = await import('../../train/data/load.js');
  const { streamLines } = await import('../../train/data/lines.js');
  const { fileSource } = await import('../../train/data/source.js');
  const { tidy } = await import('../../train/data/text.js');
  const { styleIndex } = await import('../../train/evaluate/directions.js');
  const { nearestNeighbours } = await import('../../train/evaluate/nearest.js');

  const source = input === undefined ? { name: 'standard input', bytes: process.stdin } : fileSource(input);
  const corpus = await loadCorpus(path, corpusOptions(options));
  const training = (style === undefined ? corpus.styles : [style]).flatMap((name) =>
    corpus.texts.train[styleIndex(corpus, name)].map((text) => ({ nearest: text, style: name })),
  );
  const search = nearestNeighbours(training.map(({ nearest }) => nearest));
  for await (const batch of texts.length > 0 ? [texts] : streamLines(source, { encoding })) {
    for (const text of batch) {
      const { index, distance } = search(text);
      const found = index < 0 ? { nearest: null, style: null } : training[index];
      const cells = [distance.toFixed(3), tidy(text), found.nearest, found.style];
      console.log(options.json ? JSON.stringify({ text, ...found, distance }) : cells.join('\t'));
    }
  }
}

export function register(program: Command): void {
  const command = program
    .command('nearest')
    .description('find the closest training text by Jaccard distance, to see whether a rewrite was memorised')
    .argument('<corpus>', 'a corpus folder or file')
    .argument('[text...]', 'the rewrites (default: the lines of standard input)')
    .option('--input <file>', 'read the rewrites from a file, one to a line')
    .option('--style <style>', 'search only this style')
    .option('--json', 'print one object a line')
    .option('--seed <number>', 'decides the splits that the corpus lacks', integer(0), 1);
  addCorpusOptions(command).action(run);
}
