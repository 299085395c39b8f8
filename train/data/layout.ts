import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { splitNamed, type Split } from './corpus.js';
import { readFailure } from './failures.js';
import { labelKey } from './styles.js';
import { listed } from './wording.js';

/** A file with one text to a line. */
export interface LineFile {
  path: string;
  split: Split;
  label: string;
  /** What the label is known to stand for. */
  usual?: string;
  references: string[];
  tags?: string;
}

export interface TableFile {
  path: string;
  split?: Split;
}

export type Layout = { lines: LineFile[]; hasOutputs: boolean } | { tables: TableFile[] };

interface Entry {
  path: string;
  name: string;
  /** The name's dotted parts, without a last `.txt` or `.gz`. */
  parts: string[];
  isFolder: boolean;
}

const TABLE = /\.(csv|tsv|jsonl?|ndjson)(\.gz)?$/i;
const TEXT = /\.txt(\.gz)?$/i;
const NOT_A_STYLE = /^(readme|licen[cs]e|notice|terms|changelog|requirements)$/i;
const SENTIMENTS = new Map([
  ['0', 'negative'],
  ['1', 'positive'],
]);

function entries(folder?: string): Entry[] {
  if (folder === undefined) return [];
  try {
    return readdirSync(folder)
      .filter((name) => !/^[.~]|~$|\.(bak|tmp|swp|orig|md|zip)$/i.test(name))
      .sort(new Intl.Collator('en', { numeric: true }).compare)
      .map((name) => ({
        path: join(folder, name),
        name,
        parts: name.replace(/(\.txt)?(\.gz)?$/i, '').split('.'),
        isFolder: statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory() ?? false,
      }));
  } catch (error) {
    throw readFailure(folder, error);
  }
}

const subfolder = (all: Entry[], name: string): string | undefined =>
  all.find((entry) => entry.isFolder && entry.name.toLowerCase() === name)?.path;

const paths = (found: Entry[]): string[] => found.map((entry) => entry.path);

/** `train.formal` and `sentiment.train.0`, with `references/test.formal.K` or the field's `referenceK.0`. */
function splitDotStyle(all: Entry[]): LineFile[] {
  const rewrites = entries(subfolder(all, 'references'));
  return all.flatMap(({ path, name, parts, isFolder }) => {
    const split = parts.length === 2 || parts.length === 3 ? splitNamed(parts.at(-2)!) : undefined;
    if (!split || isFolder || TABLE.test(name)) return [];
    const label = labelKey(parts.at(-1)!);
    const ours = rewrites.filter(
      ({ parts }) =>
        /^\d+$/.test(parts.at(-1)!) && splitNamed(parts.at(-3) ?? '') === split && labelKey(parts.at(-2)!) === label,
    );
    const theirs = [...all, ...rewrites].filter(
      ({ parts }) =>
        split === 'test' && parts.length === 2 && /^reference\d*$/.test(parts[0]) && labelKey(parts[1]) === label,
    );
    const usual = parts.length === 3 && parts[0].toLowerCase() === 'sentiment' ? SENTIMENTS.get(label) : undefined;
    return [{ path, split, label, usual, references: paths(ours.length > 0 ? ours : theirs) }];
  });
}

/** `train/formal`, as in GYAFC, where `formal.refK` holds the rewrites of `informal` and the other way round. */
function splitFolders(all: Entry[]): LineFile[] {
  return all.flatMap((folder) => {
    const split = splitNamed(folder.name);
    if (!split || !folder.isFolder) return [];
    const inside = entries(folder.path).filter((entry) => !entry.isFolder);
    const texts = inside.filter(({ parts }) => parts.length === 1 && !NOT_A_STYLE.test(parts[0]));
    return texts.map(({ path, parts: [style] }) => {
      const references = inside.filter(
        ({ parts }) => parts.length === 2 && /^ref\d+$/.test(parts[1]) && parts[0] !== style,
      );
      return { path, split, label: labelKey(style), references: texts.length <= 2 ? paths(references) : [] };
    });
  });
}

function styleFiles(files: Entry[]): LineFile[] {
  return files
    .filter(({ name, parts }) => TEXT.test(name) && !NOT_A_STYLE.test(parts[0]) && !splitNamed(parts[0]))
    .map(({ path, parts }) => ({ path, split: 'train', label: labelKey(parts.join('.')), references: [] }));
}

function splitTables(tables: Entry[]): TableFile[] {
  const named = tables.flatMap(({ path, name }) => {
    const split = name
      .split(/[\s._-]/)
      .map(splitNamed)
      .find(Boolean);
    return split ? [{ path, split }] : [];
  });
  return named.some(({ split }) => split === 'train') ? named : [];
}

function refuseTwins(files: (TableFile & { label?: string })[]): void {
  const seen = new Map<string, string>();
  for (const { path, split, label = '' } of files) {
    const twin = seen.get(`${split}.${label}`);
    if (twin)
      throw new TstError(`${twin} and ${path} hold the same part of the corpus. Move one of them away, or join them.`);
    seen.set(`${split}.${label}`, path);
  }
}

/** Which of a folder's files hold the corpus, and what each one is. */
export function findLayout(folder: string): Layout {
  const all = entries(folder);
  const files = all.filter((entry) => !entry.isFolder);
  const tableFiles = files.filter(({ name }) => TABLE.test(name));
  const tables = splitTables(tableFiles);
  const loose = tables.length > 0 ? [] : styleFiles(files);
  const lines = [splitDotStyle(all), splitFolders(all), loose.length > 1 || tableFiles.length === 0 ? loose : []].find(
    (found) => found.length > 0,
  );
  refuseTwins(lines ?? tables);
  if (lines) {
    const tags = entries(subfolder(all, 'tags'));
    for (const file of lines) {
      if (file.split === 'train')
        file.tags = tags.find(
          ({ parts }) =>
            labelKey(parts.at(-1)!) === file.label && (splitNamed(parts.at(-2) ?? '') ?? 'train') === 'train',
        )?.path;
    }
    return { lines, hasOutputs: subfolder(all, 'outputs') !== undefined };
  }
  if (tables.length > 0) return { tables };
  if (tableFiles.length === 1) return { tables: [{ path: tableFiles[0].path }] };

  const corpora = all.filter(
    ({ path, isFolder }) =>
      isFolder && entries(path).some(({ parts }) => parts.some((part) => splitNamed(part) === 'train')),
  );
  const choices = [...tableFiles, ...corpora].map((entry) => entry.name);
  throw new TstError(
    choices.length > 0
      ? `${folder} is not one corpus. Name one of those in it: ${listed(choices)}.`
      : `${folder} holds no corpus. It needs files such as train.formal and train.casual, or formal.txt and casual.txt, or one CSV, TSV or JSON Lines file.`,
    'not-found',
  );
}
