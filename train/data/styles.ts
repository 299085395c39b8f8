import { TstError } from '../../runtime/src/errors.js';
import { LIMITS } from './limits.js';
import { tidy } from './text.js';
import { quoted } from './wording.js';

/** One spelling for a label: " Positive." is "positive", also in full-width letters, and a spreadsheet's "1.0" is "1". */
export function labelKey(label: string): string {
  return tidy(label)
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'))
    .toLowerCase()
    .replace(/(?<=[\p{L}\p{N}])\.$/u, '')
    .replace(/^(-?\d+)[.,]0+$/, '$1');
}

/** A style's name becomes part of file names, so it must not be able to name a path. */
export function checkStyleName(name: string, where: string): void {
  let cause: string | undefined;
  if (name.length > LIMITS.styleName) cause = `it is longer than ${LIMITS.styleName} characters`;
  else if (/[/\\:]/.test(name)) cause = 'it holds a slash or a colon';
  else if (name.startsWith('.') || name.includes('..')) cause = 'it starts with a dot or has two in a row';
  if (cause) {
    throw new TstError(
      `${where}: ${quoted(name)} cannot name a style, as ${cause}. Check the style column, or rename it with --styles LABEL=NAME.`,
    );
  }
}

/** The name for each label that `--styles` picks. */
export function parseStyleChoices(choices: string[]): Map<string, string> {
  const names = new Map<string, string>();
  for (const choice of choices) {
    const cut = choice.lastIndexOf('=');
    const [label, name] = (cut < 0 ? [choice, choice] : [choice.slice(0, cut), choice.slice(cut + 1)]).map(labelKey);
    if (!label || !name)
      throw new TstError(`--styles: ${quoted(choice)} lacks a label or a name. Write a,b or 0=a,1=b.`);
    if (names.has(label)) throw new TstError(`--styles: ${quoted(label)} is given twice. Give each label once.`);
    checkStyleName(name, '--styles');
    names.set(label, name);
  }
  return names;
}
