// A toy task: a sentence's style is in its adjective, and everything else is content.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../train/random.js';

export const ADJECTIVES = { negative: ['bad', 'awful'], positive: ['good', 'great'], unsure: ['odd', 'strange'] };
const NOUNS = 'soup bread room staff music coffee table garden window salad'.split(' ');
const ENDINGS = ['.', 'today .', 'at night .', 'in the morning .', 'and we told them .'];

/** Every sentence of a style, in a fixed shuffled order. */
export function toySentences(style) {
  const all = NOUNS.flatMap((noun) =>
    ['the', 'their', 'my'].flatMap((article) =>
      ADJECTIVES[style].flatMap((adjective) =>
        ENDINGS.map((ending) => `${article} ${noun} was ${adjective} ${ending}`),
      ),
    ),
  );
  return new Random(style).shuffle(all);
}

export function toyCorpus(styles = ['negative', 'positive']) {
  const part = (from, to) => styles.map((style) => toySentences(style).slice(from, to));
  const none = styles.map(() => []);
  return {
    styles,
    texts: { test: part(0, 20), dev: part(20, 40), train: part(40) },
    references: { dev: none, test: none },
    hash: `toy/${styles.join()}`,
  };
}

export function writeToyCorpus(folder, styles) {
  const corpus = toyCorpus(styles);
  mkdirSync(folder, { recursive: true });
  for (const [split, texts] of Object.entries(corpus.texts)) {
    corpus.styles.forEach((style, at) => writeFileSync(join(folder, `${split}.${style}`), `${texts[at].join('\n')}\n`));
  }
  return folder;
}
