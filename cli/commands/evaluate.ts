import { existsSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { TstError } from '../../runtime/src/errors.js';
import type { JudgeOptions } from '../../train/evaluate/judges/judges.js';
import { corpusOptions } from '../corpus-options.js';
import { addSystemOptions, loadSystems, type SystemOptions } from '../system-options.js';
import { prepareFile, writing } from '../writing.js';

interface Options extends SystemOptions, JudgeOptions {
  ignorePunctuation?: boolean;
  tokenized?: boolean;
  reversePpl?: boolean;
  saveOutputs?: string;
  report?: string;
  json?: boolean;
  markdown?: boolean;
}

/** Outputs have the same file names as the corpus, so saving them in the wrong folder would replace its texts. */
function checkNoneReplaced(saved: string[], inputs: string[]): void {
  const taken = new Set(inputs.map((input) => realpathSync(input)));
  for (const folder of saved) {
    const real = existsSync(folder) ? realpathSync(folder) : resolve(folder);
    if (taken.has(real)) {
      throw new TstError(
        `--save-outputs would replace files in ${folder}, which this command also uses. Choose another folder, or rename the model.`,
      );
    }
    taken.add(real);
  }
}

async function run(path: string, options: Options): Promise<void> {
  const { report, saveOutputs: outputsFolder } = options;
  const { loadCorpus } = await import('../../train/data/load.js');
  const corpus = await loadCorpus(path, corpusOptions(options));
  const { made, read } = await loadSystems(corpus, options);
  if (report !== undefined) await prepareFile(report);
  const { savedFolder, saveOutputs } = await import('../../train/evaluate/systems.js');
  if (outputsFolder !== undefined) {
    const saved = made.map((system) => savedFolder(outputsFolder, system));
    checkNoneReplaced(
      saved,
      [path, ...(options.outputs ?? [])].filter((input) => existsSync(input)),
    );
  }

  const { evaluate } = await import('../../train/evaluate/evaluate.js');
  const evaluation = await evaluate(corpus, [...made, ...read], {
    ...options,
    tokenisation: options.ignorePunctuation ? 'words' : options.tokenized ? 'spaces' : undefined,
    reversePerplexity: options.reversePpl,
    log: console.error,
    async onOutputs(outputs) {
      if (outputsFolder === undefined || !made.includes(outputs.system)) return;
      const folder = await writing(outputsFolder, () => saveOutputs(corpus, options.split, outputs, outputsFolder));
      console.error(`Saved the outputs of ${outputs.system.name} in ${folder}`);
    },
  });

  const { results } = evaluation;
  const { markdownSummary, terminalSummary } = await import('../../train/evaluate/summary.js');
  console.log(
    options.json ? JSON.stringify(results, null, 2) : (options.markdown ? markdownSummary : terminalSummary)(results),
  );
  for (const warning of results.warnings) console.error(`warning: ${warning}`);
  if (report !== undefined) {
    const { evaluationReport } = await import('../../train/evaluate/report/report.js');
    const page = await evaluationReport(`Evaluation on ${basename(resolve(path))}`, evaluation);
    await writing(report, () => writeFile(report, page));
    console.error(`Wrote the report to ${report}`);
  }
}

export function register(program: Command): void {
  const command = program
    .command('evaluate')
    .description('score models and folders of outputs side by side, under the same judges')
    .option('--json', 'print the results as JSON')
    .addOption(new Option('--markdown', 'print the tables as Markdown').conflicts('json'))
    .option('--report <file.html>', 'also write a page with the table, plots and sample rewrites')
    .option('--save-outputs <folder>', "keep each model's rewrites, in a form that --outputs reads")
    .option('--ignore-punctuation', 'BLEU ignores punctuation as well as case')
    .addOption(
      new Option('--tokenized', 'BLEU splits at white space only, whatever the text looks like').conflicts(
        'ignorePunctuation',
      ),
    )
    .addOption(
      new Option('--language-model <cell>', "behind PPL: SAST's GRU or CAE's LSTM")
        .choices(['gru', 'lstm'])
        .default('gru'),
    )
    .option('--reverse-ppl', 'add reverse PPL, which trains a language model for each row')
    .option('--cache <folder>', 'where trained judges are kept (default: ~/.cache/tst/judges)')
    .addOption(
      new Option('--engine <engine>', 'what trains and runs the judges')
        .choices(['auto', 'onnx', 'tensorflow'])
        .default('auto'),
    );
  addSystemOptions(command).action(run);
}
