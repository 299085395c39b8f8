import { isUtf8 } from 'node:buffer';
import { existsSync, statSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import type { Corpus, Split } from '../data/corpus.js';
import { readLines } from '../data/lines.js';
import type { ReadOptions } from '../data/options.js';
import { tidy } from '../data/text.js';
import { directionName, directionsOf, referencesOf, sourcesOf, type Direction, type Selection } from './directions.js';

/** Anything that gives rewrites of a corpus: one row of the table. */
export interface System {
  readonly name: string;
  /** The log of the run that trained it. */
  readonly log?: string;
  offers(split: Split, direction: Direction): boolean;
  /** One rewrite for each of the given lines of the source style. */
  rewrite(split: Split, direction: Direction, lines: number[]): Promise<string[]>;
  /** What to tell a user who asked for directions that it does not offer. */
  advice?(split: Split, directions: Direction[]): string;
}

/** One system's rewrites in one direction, from the first line on. */
export interface Rewrites extends Direction {
  readonly sources: string[];
  readonly outputs: string[];
}

export interface SystemOutputs {
  readonly system: System;
  readonly rewrites: Rewrites[];
}

/** A system from a function of texts, such as a baseline. */
export function textSystem(
  name: string,
  corpus: Corpus,
  rewrite: (texts: string[], direction: Direction) => string[] | Promise<string[]>,
): System {
  return {
    name,
    offers: () => true,
    rewrite: async (split, direction, lines) => {
      const sources = sourcesOf(corpus, split, direction);
      return rewrite(
        lines.map((line) => sources[line]),
        direction,
      );
    },
  };
}

/** Each line's first reference, or the line itself where it has none. */
export function humanSystem(corpus: Corpus): System {
  return {
    name: 'references',
    offers: (split, direction) => split !== 'train' && referencesOf(corpus, split, direction).length > 0,
    rewrite: async (split, direction, lines) => {
      const references = split === 'train' ? [] : referencesOf(corpus, split, direction);
      return lines.map((line) => references[line]?.[0] ?? sourcesOf(corpus, split, direction)[line]);
    },
    advice: (split) => `The corpus needs references/${split}.STYLE.0 and exactly two styles.`,
  };
}

/** The names that a direction's file may have, the usual one first. */
function fileNames(corpus: Corpus, split: Split, { from, to }: Direction): string[] {
  return [...(corpus.styles.length === 2 ? [`${split}.${from}`] : []), `${split}.${from}.${to}`];
}

/** A file's lines, tidied as the corpus's are. Saved outputs are UTF-8 whatever the corpus is in, so that comes first. */
async function readOutputs(file: string, { encoding, onNote }: ReadOptions): Promise<string[]> {
  const alreadyUtf8 = encoding !== undefined && (await readFile(file).then(isUtf8, () => false));
  return (await readLines(file, { encoding: alreadyUtf8 ? undefined : encoding, onNote })).map(tidy);
}

export function folderSystem(
  corpus: Corpus,
  folder: string,
  name = basename(resolve(folder)),
  options: ReadOptions = {},
): System {
  const expected = (split: Split, directions: Direction[]): string =>
    directions.map((direction) => fileNames(corpus, split, direction)[0]).join(' or ');
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TstError(`${folder} is not a folder. Give --outputs a folder of SPLIT.STYLE files.`, 'not-found');
  }
  const fileOf = (split: Split, direction: Direction): string | undefined =>
    fileNames(corpus, split, direction)
      .map((file) => join(folder, file))
      .find((file) => existsSync(file));
  return {
    name,
    offers: (split, direction) => fileOf(split, direction) !== undefined,
    rewrite: async (split, direction, lines) => {
      const file = fileOf(split, direction)!;
      const outputs = await readOutputs(file, options);
      const { length } = sourcesOf(corpus, split, direction);
      if (outputs.length !== length) {
        const spareBlanks = outputs.length > length && outputs.slice(length).every((output) => output === '');
        throw new TstError(
          `${file} has ${outputs.length} lines, but the corpus's ${split}.${direction.from} has ${length}. ` +
            (spareBlanks
              ? 'If the rest line up with their sources, remove the blank lines at its end.'
              : 'Give one line for each source line, an empty one where there is no output.'),
        );
      }
      return lines.map((line) => outputs[line]);
    },
    advice: (split, directions) => `Put ${expected(split, directions)} in ${folder}, or change --split or --to.`,
  };
}

/** The system's rewrites in those of the selected directions that it offers. */
export async function collectOutputs(corpus: Corpus, system: System, selection: Selection): Promise<SystemOutputs> {
  const { split, limit } = selection;
  const directions = directionsOf(corpus, selection);
  const rewrites: Rewrites[] = [];
  for (const direction of directions.filter((each) => system.offers(split, each))) {
    const sources = sourcesOf(corpus, split, direction).slice(0, limit);
    rewrites.push({ ...direction, sources, outputs: await system.rewrite(split, direction, [...sources.keys()]) });
  }
  if (rewrites.length === 0) {
    const wanted = directions.map(directionName).join(' or ');
    throw new TstError(`${system.name} has no rewrites for ${wanted}. ${system.advice?.(split, directions) ?? ''}`);
  }
  return { system, rewrites };
}

/** Where `saveOutputs` puts a system's rewrites. */
export function savedFolder(parent: string, { name }: System): string {
  return join(parent, name.replace(/[^\p{L}\p{N}_.]+/gu, '-').replace(/^[-.]+|-+$/g, ''));
}

/** Writes a folder that `folderSystem` reads back, inside `parent`, and returns its path. */
export async function saveOutputs(
  corpus: Corpus,
  split: Split,
  { system, rewrites }: SystemOutputs,
  parent: string,
): Promise<string> {
  const folder = savedFolder(parent, system);
  await mkdir(folder, { recursive: true });
  for (const direction of rewrites) {
    const lines = direction.outputs.map((output) => `${output.replace(/[\r\n]+/g, ' ')}\n`);
    await writeFile(join(folder, fileNames(corpus, split, direction)[0]), lines.join(''));
  }
  return folder;
}
