import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { Option, type Command } from 'commander';
import { TstError } from '../../runtime/src/errors.js';
import type { TableOptions } from '../../train/data/options.js';
import type { Rating } from '../../train/evaluate/rating/ratings.js';
import type { SystemOutputs } from '../../train/evaluate/systems.js';
import { addFileOptions, corpusOptions } from '../corpus-options.js';
import { integer } from '../options.js';
import { addSystemOptions, loadSystems, type SystemOptions } from '../system-options.js';
import { prepareFile, writing } from '../writing.js';

const keyBeside = (sheet: string): string => `${sheet.replace(/\.csv$/i, '')}.key.json`;

interface SheetOptions extends SystemOptions {
  out: string;
  key?: string;
  sources: number;
  references?: boolean;
}

async function writeSheet(path: string, options: SheetOptions): Promise<void> {
  const { out, key: keyFile = keyBeside(out) } = options;
  for (const file of [out, keyFile]) {
    if (existsSync(file))
      throw new TstError(`${file} exists, and ratings may depend on it. Remove it, or choose another name.`);
    await prepareFile(file);
  }
  const { loadCorpus } = await import('../../train/data/load.js');
  const { collectOutputs, humanSystem } = await import('../../train/evaluate/systems.js');
  const { makeSheet } = await import('../../train/evaluate/rating/sheet.js');
  const corpus = await loadCorpus(path, corpusOptions(options));
  const { made, read } = await loadSystems(corpus, options);
  const systems = [...made, ...read, ...(options.references ? [humanSystem(corpus)] : [])];
  if (systems.length === 0) throw new TstError('There is nothing to rate. Add --model or --outputs.');

  const outputs: SystemOutputs[] = [];
  for (const system of systems) outputs.push(await collectOutputs(corpus, system, options));
  const { csv, key } = makeSheet(outputs, options.sources, options.seed);
  await writing(keyFile, () => writeFile(keyFile, `${JSON.stringify(key)}\n`, { flag: 'wx' }));
  await writing(out, () => writeFile(out, csv, { flag: 'wx' }));
  console.error(
    `Wrote ${Object.keys(key.items).length} items to ${out}. Give each rater a copy, and keep ${keyFile} from them.\n` +
      'They mark each rewrite from 1 (worst) to 5 on style (it has the target style), content (it keeps the rest of ' +
      'the meaning) and fluency (it reads well).',
  );
}

interface ScoreOptions extends TableOptions {
  key?: string;
  json?: boolean;
  markdown?: boolean;
}

async function scoreSheets(sheets: string[], options: ScoreOptions): Promise<void> {
  const { ratingsTable, readKey, readRatings, scoreRatings } = await import('../../train/evaluate/rating/ratings.js');
  const { markdownTable, terminalTable } = await import('../../train/evaluate/table.js');
  const keyFile = options.key ?? sheets.map(keyBeside).find((file) => existsSync(file));
  if (keyFile === undefined)
    throw new TstError(`There is no ${keyBeside(sheets[0])}. Name the sheet's key with --key.`, 'not-found');
  const key = await readKey(keyFile);
  const all: Rating[][] = [];
  for (const sheet of new Set(sheets)) {
    const { ratings, unrated } = await readRatings(sheet, key, options);
    if (unrated > 0) console.error(`warning: ${sheet} leaves ${unrated} of ${unrated + ratings.length} items unrated.`);
    all.push(ratings);
  }
  const systems = scoreRatings(key, all.flat());
  const format = options.markdown ? markdownTable : terminalTable;
  console.log(options.json ? JSON.stringify({ raters: all.length, systems }, null, 2) : format(ratingsTable(systems)));
}

export function register(program: Command): void {
  const rate = program.command('rate').description('have people rate rewrites blind, and add up their marks');
  const sheet = rate
    .command('sheet')
    .description('write a shuffled CSV sheet of rewrites, and a key that says whose each one is')
    .requiredOption('--out <file.csv>', 'the sheet')
    .option('--key <file>', 'the key (default: NAME.key.json beside the sheet)')
    .option('--sources <count>', 'how many source texts to draw', integer(1), 100)
    .option('--references', "mix in the corpus's human rewrites");
  addSystemOptions(sheet).action(writeSheet);

  const score = rate
    .command('score')
    .description('print mean style, content and fluency, and the share rated 4 or more on all three')
    .argument('<sheets...>', 'filled sheets, one for each rater')
    .option('--key <file>', 'the key (default: NAME.key.json beside a sheet)')
    .option('--json', 'print the results as JSON')
    .addOption(new Option('--markdown', 'print the table as Markdown').conflicts('json'));
  addFileOptions(score).action(scoreSheets);
}
