import type { ReadOptions } from './options.js';
import { fileSource, type Source } from './source.js';
import { splitLines, textBlocks } from './text.js';

/** A source's lines, blank ones included, in batches of what has arrived. */
export function streamLines(source: Source, options?: ReadOptions): AsyncGenerator<string[]> {
  return splitLines(textBlocks(source, options));
}

/** Every line of a file, blank ones included, whatever its encoding and line breaks, gzipped or not. */
export async function readLines(path: string, options?: ReadOptions): Promise<string[]> {
  const lines: string[] = [];
  for await (const batch of streamLines(fileSource(path), options)) for (const line of batch) lines.push(line);
  return lines;
}
