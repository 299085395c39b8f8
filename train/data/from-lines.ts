import { basename } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import type { Collector, Gathered } from './collector.js';
import type { LineFile } from './layout.js';
import { readLines, streamLines } from './lines.js';
import type { ReadOptions } from './options.js';
import { isFilled } from './row.js';
import { fileSource } from './source.js';
import { tidy } from './text.js';
import { counted } from './wording.js';

/** A file that goes line for line with `count` lines of `partner`. Blank lines at its end don't count. */
async function readAligned(path: string, partner: string, count: number, options: ReadOptions): Promise<string[]> {
  const lines = await readLines(path, options);
  // A last blank line that has no line break after it cannot be seen.
  if (lines.length < count - 1 || lines.slice(count).some(isFilled)) {
    throw new TstError(
      `${path} has ${counted(lines.length, 'line')} and ${partner} has ${count}. They must match line for line: leave a line empty to skip it.`,
    );
  }
  return lines;
}

async function collectTraining(
  file: LineFile,
  style: Gathered,
  collector: Collector,
  options: ReadOptions,
): Promise<void> {
  const tags = file.tags === undefined ? undefined : await readLines(file.tags, options);
  let line = 0;
  for await (const batch of streamLines(fileSource(file.path), options)) {
    for (const written of batch) {
      const text = tidy(written);
      line++;
      if (!text) collector.drop('blank', file.path, line);
      else {
        collector.add(style, 'train', text);
        if (tags) collector.tag(style, tags[line - 1] ?? '', file.tags!, line);
      }
    }
  }
  if (tags?.slice(line).some(isFilled))
    throw new TstError(`${file.tags} has more lines than ${file.path}. They must match line for line.`);
}

/** Reads a file of one style's texts, with its references or tags. */
export async function collectLines(
  file: LineFile,
  hasOutputs: boolean,
  collector: Collector,
  options: ReadOptions,
): Promise<void> {
  const { path, split } = file;
  const style = collector.style(file.label, () => path, file.usual);
  if (!style) return;
  if (split === 'train') return collectTraining(file, style, collector, options);

  const texts = (await readLines(path, options)).map(tidy);
  while (texts.at(-1) === '') texts.pop();
  const rewrites: string[][] = [];
  for (const reference of file.references) {
    const lines = await readAligned(reference, path, texts.length, options);
    // Li et al.'s `reference.0` repeats the source before a tab.
    rewrites.push(basename(reference).startsWith('reference.') ? lines.map((line) => line.split('\t').at(-1)!) : lines);
  }
  texts.forEach((text, index) => {
    if (!text && rewrites.length === 0 && !hasOutputs) return collector.drop('blank', path, index + 1);
    if (rewrites.length > 0)
      style.references[split][style.texts[split].length] = rewrites
        .map((lines) => tidy(lines[index] ?? ''))
        .filter(isFilled);
    collector.add(style, split, text);
  });
}
