import { describe, expect, test } from 'vitest';
import { corpusBleu } from '../../../train/evaluate/bleu.js';
import { bareWords, bleuTokens, isTokenised } from '../../../train/evaluate/tokens.js';

const cut = (text: string) => text.split(' ').filter(Boolean);
const bleu = (...lines: [string, ...string[]][]) =>
  corpusBleu(
    lines.map(([output]) => cut(output)),
    lines.map(([, ...references]) => references.map(cut)),
  );

describe('corpus BLEU', () => {
  test('pools counts over the lines', () => {
    const precisions = (8 / 9) * (6 / 7) * (4 / 5) * (2 / 3);
    expect(bleu(['a b c d e', 'a b c d x'], ['f g h i', 'f g h i'])).toBeCloseTo(100 * precisions ** 0.25, 9);
  });

  test('clips by the highest count in one reference, not by their sum', () => {
    const precisions = (5 / 6) * (4 / 5) * (2 / 4) * (1 / 3);
    expect(bleu(['a a a b c d', 'a b c d x y', 'a a x x x x'])).toBeCloseTo(100 * precisions ** 0.25, 9);
  });

  test('takes the closest reference length, and the shorter on a tie', () => {
    expect(bleu(['a b c d e', 'a b c d e f', 'a b c d'])).toBeCloseTo(100, 9);
    expect(bleu(['a b c d e', 'a b c d e f', 'a b c'])).toBeCloseTo(100 * Math.exp(1 - 6 / 5), 9);
  });

  test('is 0 without a 4-gram match, and for empty outputs', () => {
    expect(bleu(['a b c x d', 'a b c d'])).toBe(0);
    expect(bleu(['', 'a b c d'])).toBe(0);
    expect(bleu()).toBe(0);
  });
});

describe('tokenisation', () => {
  test('brings raw and tokenised spellings together, and keeps numbers apart', () => {
    for (const text of ["I won't pay 20, ever!", 'i wo n’t pay 20 , ever !', "i won 't pay 20 , ever !"]) {
      expect(bleuTokens(text, 'tst')).toEqual(cut("i wo n't pay 20 , ever !"));
      expect(bleuTokens(text, 'words')).toEqual(cut("i wo n't pay 20 ever"));
    }
  });

  test('a few abbreviations do not make tokenised text raw', () => {
    const tokenised = Array(30).fill("it 's not so-so ... we do n't go .");
    expect(isTokenised([...tokenised, 'dr. lee is kind .'])).toBe(true);
    for (const raw of ['It is fine.', "we don't go .", "we don 't go .", "it's fine .", '这家餐厅的菜非常好吃']) {
      expect(isTokenised([...tokenised, raw, raw, raw]), raw).toBe(false);
    }
  });

  test('classifiers see no case, spacing or punctuation', () => {
    expect(bareWords("You DON'T know, “friend”!")).toEqual(bareWords("you don 't know friend ."));
  });
});
