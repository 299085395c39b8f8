import { readFile } from 'node:fs/promises';

export async function readLines(path: string): Promise<string[]> {
  const lines = (await readFile(path, 'utf8')).split(/\r\n|\r|\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
