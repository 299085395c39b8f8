import { join } from 'node:path';
import { Argument, InvalidArgumentError, type Command } from 'commander';
import { addCorpusOptions, corpusOptions } from '../corpus-options.js';
import { integer } from '../options.js';

/** Beyond this many training texts, the figures on words come from a sample. */
const THOROUGH_SAMPLE = 500_000;

async function check(path: string, options: { json?: boolean }): Promise<void> {
  const { loadCorpus } = await import('../../train/data/load.js');
  const { checkCorpus } = await import('../../train/data/check.js');
  const { describe } = await import('../../train/data/summary.js');
  const report = checkCorpus(await loadCorpus(path, corpusOptions(options)), THOROUGH_SAMPLE);
  console.log(options.json ? JSON.stringify(report, null, 2) : describe(report).join('\n'));
  for (const warning of report.warnings) console.error(`warning: ${warning}`);
}

async function fetchPublished(
  name: string,
  { out = join('data', name), mirror }: { out?: string; mirror?: string },
): Promise<void> {
  const { CATALOGUE, GITHUB } = await import('../../train/data/fetch/catalogue.js');
  const { fetchCorpus } = await import('../../train/data/fetch/fetch.js');
  await fetchCorpus(CATALOGUE[name], out, mirror ?? GITHUB, console.error);
  console.log(out);
}

function webAddress(text: string): string {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError('Give an http or https address.');
  return text;
}

export function register(program: Command): void {
  const data = program.command('data').description('check a corpus, or download a public one');
  const checking = data
    .command('check')
    .description('read a corpus as training would, and report on it')
    .argument('<corpus>', 'a folder, or a CSV, TSV or JSON Lines file')
    .option('--seed <n>', 'decides the splits that the corpus lacks', integer(0), 1)
    .option('--json', 'write the report as JSON');
  addCorpusOptions(checking).action(check);
  data
    .command('fetch')
    .description('download a public corpus, with its references and published outputs')
    .addArgument(new Argument('<name>', 'the corpus').choices(['yelp', 'yelp-shen', 'detox']))
    .option('--out <folder>', 'where to put it (default: data/NAME)')
    .option('--mirror <url>', 'a server that has the same paths as raw.githubusercontent.com', webAddress)
    .action(fetchPublished);
}
