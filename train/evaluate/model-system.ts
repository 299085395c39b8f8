import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { loadModel } from '../../runtime/src/node.js';
import type { Corpus } from '../data/corpus.js';
import { textSystem, type System } from './systems.js';

/** The runtime's options of the same names. With neither, decoding is greedy. */
export interface Decoding {
  beam?: number;
  strength?: number;
}

export interface ModelSystemOptions {
  name: string;
  /** One system is made for each. */
  decodings?: Decoding[];
  threads?: number;
}

function describe({ beam, strength }: Decoding): string[] {
  return [
    ...(beam !== undefined && beam > 1 ? [`beam ${beam}`] : []),
    ...(strength === undefined ? [] : [`strength ${strength}`]),
  ];
}

/** A bundle as rows of the table. It is loaded only while it rewrites, so that many models fit in one table. */
export async function modelSystems(
  corpus: Corpus,
  bundle: string,
  { name, decodings = [{}], threads }: ModelSystemOptions,
): Promise<System[]> {
  async function withModel<T>(use: (model: Awaited<ReturnType<typeof loadModel>>) => Promise<T>): Promise<T> {
    const model = await loadModel(bundle, { threads });
    try {
      return await use(model);
    } finally {
      await model.dispose();
    }
  }

  const { styles, targets } = await withModel(async (model) => ({ styles: model.styles, targets: model.targets }));
  if (styles.filter((style) => corpus.styles.includes(style)).length < 2) {
    throw new TstError(
      `${name} knows the styles ${styles.join(', ')}, but the corpus has ${corpus.styles.join(', ')}. ` +
        "Rename the corpus's styles with --styles OLD=NEW, or give another model.",
    );
  }
  const log = join(dirname(bundle), 'log.jsonl');
  return decodings.map((decoding) => ({
    ...textSystem([name, ...describe(decoding)].join(', '), corpus, (texts, { from, to }) =>
      withModel(async (model) =>
        (await model.transfer(texts, { ...decoding, from, to, force: true })).map(({ text }) => text),
      ),
    ),
    log: basename(bundle) === 'model' && existsSync(log) ? log : undefined,
    offers: (_split, { from, to }) => styles.includes(from) && targets.includes(to),
    advice: () => `It writes only ${targets.join(', ')}: choose that with --to.`,
  }));
}
