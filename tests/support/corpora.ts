import { join } from 'node:path';
import { expect } from 'vitest';
import { loadCorpus } from '../../train/data/load.js';
import { tempFolder } from './cli.js';

export const loadFolder = (files, options = {}) => loadCorpus(tempFolder(files), options);

export const loadTable = (content, options = {}, name = 'corpus.csv') =>
  loadCorpus(join(tempFolder({ [name]: content }), name), options);

/** Each style's texts, from all the splits, sorted. */
export const allTexts = ({ styles, texts }) =>
  Object.fromEntries(
    styles.map((name, at) => [name, [...texts.train[at], ...texts.dev[at], ...texts.test[at]].sort()]),
  );

/** Expects the error that the command shows as one message, with exit code 2. */
export const refused = (work: Promise<unknown>, message: RegExp) =>
  expect(work).rejects.toMatchObject({ name: 'TstError', message: expect.stringMatching(message) });
