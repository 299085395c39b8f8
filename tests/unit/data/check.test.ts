import { describe, expect, it } from 'vitest';
import { checkCorpus } from '../../../train/data/check.js';
import { summarise } from '../../../train/data/summary.js';
import { loadFolder } from '../../support/corpora.js';
import { asLines } from '../../support/saved-as.js';

const NOUNS = 'soup bread cake rice fish salad wine tea pie stew ham egg pear plum corn bean kale'.split(' ');
const sentences = (verdict) => NOUNS.flatMap((a) => NOUNS.map((b) => `the ${a} and ${b} were ${verdict} .`));
const typed = (text) => `T${text.slice(1, -2)}.`;
const twoStyles = (a, b) => loadFolder({ 'a.txt': asLines(a), 'b.txt': asLines(b) });
const warningsFor = async (a, b) => checkCorpus(await twoStyles(a, b), 10_000).warnings;

describe('checking a corpus', () => {
  it('counts sizes, lengths, duplicates, unknown words, overlap and what was dropped', async () => {
    const corpus = await loadFolder({
      'train.a': 'bad soup\nBad  soup\n\nbad bad old soup here\nthe end\n',
      'train.b': 'fine soup\nfine fine\nthe end\n',
      'dev.a': 'bad soup\n',
      'dev.b': 'new stew\n',
      'test.a': 'the end\n',
      'test.b': 'new stew\n',
      'references/test.b.0': 'old stew\n',
    });
    expect(checkCorpus(corpus, 100)).toMatchObject({
      styles: [
        {
          train: 4,
          dev: 1,
          test: 1,
          references: 0,
          duplicates: 1,
          length: { median: 2, longest: 5 },
          markers: ['bad'],
        },
        { train: 3, dev: 1, test: 1, references: 1, duplicates: 0, markers: ['fine'] },
      ],
      unknown: { vocabulary: 7, share: 0.5 },
      overlap: { devInTrain: 1, testInTrain: 1, testInDev: 1, betweenStyles: 1 },
      dropped: [{ reason: 'blank', count: 1, first: expect.stringMatching(/train.a, line 3$/) }],
      warnings: [
        expect.stringMatching(/^b has only 3 training texts/),
        expect.stringMatching(/^2 dev and test texts are also in training/),
        expect.stringMatching(/^50.0% of dev and test words are unknown/),
      ],
    });
  });

  it('has no warning for styles that differ in their words', async () => {
    const report = checkCorpus(await twoStyles(sentences('awful'), sentences('great')), 10_000);
    expect(report).toMatchObject({ accuracy: { words: 1, caseAndSpacing: 0.5, chance: 0.5 }, warnings: [] });
  });

  it('warns of styles that can hardly be told apart', async () => {
    const all = [...sentences('fine'), ...sentences('cold')];
    const half = (side) => all.filter((_, index) => index % 2 === side);
    expect(await warningsFor(half(0), half(1))).toEqual([expect.stringMatching(/hardly be told apart/)]);
  });

  it('warns of styles that differ in case and spacing, alone or besides their words', async () => {
    const plain = sentences('fine');
    expect(await warningsFor(plain, plain.map(typed))).toEqual([expect.stringMatching(/only in case and spacing/)]);
    expect(await warningsFor(plain, sentences('awful').map(typed))).toEqual([
      expect.stringMatching(/Case and spacing alone give the style away 100.0%/),
    ]);
  });

  it('keeps counts exact when it samples', async () => {
    const report = checkCorpus(await twoStyles(sentences('awful'), sentences('great')), 100);
    expect(report).toMatchObject({ sampled: 100, styles: [{ train: 261, markers: ['awful'] }, { train: 261 }] });
  });

  it('is summarised with its warnings', async () => {
    const lines = summarise(await twoStyles(sentences('awful').slice(0, 40), sentences('great')));
    expect(lines[1]).toMatch(/^a +36 +2 +2 .* awful/);
    expect(lines.at(-1)).toMatch(/^warning: a has only 36 training texts/);
  });
});
