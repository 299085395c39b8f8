import { InvalidArgumentError, type Command } from 'commander';
import type { CorpusOptions } from '../train/data/options.js';

function delimiter(text: string): string {
  const value = text === 'tab' || text === '\\t' ? '\t' : text;
  if (!/^[^"\r\n]$/.test(value)) throw new InvalidArgumentError('Give one character, or "tab".');
  return value;
}

const styleList = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',')];

/** The options that say how a file is written. Their values are a `TableOptions`. */
export function addFileOptions(command: Command): Command {
  return command
    .option('--encoding <name>', "the files' encoding (default: UTF-8, UTF-16 or Windows-1252, as found)")
    .option(
      '--delimiter <character>',
      'what separates cells (default: comma, semicolon, tab or bar, as found)',
      delimiter,
    )
    .option('--literal-quotes', 'no cell is quoted: read quotation marks as ordinary characters');
}

/** The options of every command that takes a corpus. The command adds its own `--seed`. */
export function addCorpusOptions(command: Command): Command {
  command
    .option('--styles <list>', 'pick styles (a,b), or rename and merge them (1=bad,2=bad,5=good)', styleList)
    .option('--text-column <column>', 'the name or number of the column with the texts')
    .option('--style-column <column>', 'the name or number of the column with the styles')
    .option('--split-column <column>', 'the name or number of a column that says train, dev or test')
    .option('--tags-column <column>', 'the name or number of a column with a syntactic tag for each token');
  return addFileOptions(command);
}

/** The corpus's share of a command's parsed options. */
export function corpusOptions(parsed: object): CorpusOptions {
  const { seed, styles, textColumn, styleColumn, splitColumn, tagsColumn, encoding, delimiter, literalQuotes } =
    parsed as CorpusOptions;
  return { seed, styles, textColumn, styleColumn, splitColumn, tagsColumn, encoding, delimiter, literalQuotes };
}
