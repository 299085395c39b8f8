import { expect, test } from 'vitest';
import { bleuCounts } from '../../../train/evaluate/bleu.js';
import { nearestNeighbours } from '../../../train/evaluate/nearest.js';
import { wordDifference } from '../../../train/evaluate/report/samples.js';
import { parseLog } from '../../../train/evaluate/report/training.js';
import { scoreLines } from '../../../train/evaluate/scores.js';
import { markdownTable } from '../../../train/evaluate/table.js';

test('lines add up to scores, with the interval that theory gives for a share', () => {
  const output = [...'abcd'];
  const lines = Array.from({ length: 400 }, (_, line) => ({
    textCnn: line < 256,
    fastText: line < 100,
    unchanged: line < 40,
    surprise: line % 2 ? { nats: Math.log(16), tokens: 1 } : { nats: 0, tokens: 3 },
    againstSource: bleuCounts(output, [output]),
    againstReferences: bleuCounts(output, [[...'abcdefgh']]),
  }));
  const scores = scoreLines(lines, true);
  expect(scores).toMatchObject({ lines: 400, accuracy: 64, fastTextAccuracy: 25, unchanged: 10, selfBleu: 100 });
  expect(scores.perplexity).toBeCloseTo(2, 9);
  expect(scores.geometricMean).toBeCloseTo(Math.sqrt((64 * 100) / Math.E), 9);
  const margin = 196 * Math.sqrt((0.64 * 0.36) / 400);
  expect(Math.abs(scores.intervals.accuracy![0] - (64 - margin))).toBeLessThan(0.6);
  expect(Math.abs(scores.intervals.accuracy![1] - (64 + margin))).toBeLessThan(0.6);
  expect(scoreLines(lines, false)).toMatchObject({ bleu: null, geometricMean: 80 });
});

test('the nearest neighbour is by Jaccard distance over sets of tokens', () => {
  const search = nearestNeighbours(['a b c d e f g h', 'a b b x', 'z']);
  expect(search('A b c')).toEqual({ index: 1, distance: 0.5 });
  expect(search('z z')).toEqual({ index: 2, distance: 0 });
  expect(search('')).toEqual({ index: -1, distance: 1 });
});

test('word differences keep the text as written, and as text', () => {
  expect(wordDifference('The <b> soup was bad.', 'The <b> soup was very good.').markup).toBe(
    'The &#60;b&#62; soup was <del>bad</del> <ins>very good</ins>.',
  );
  expect(wordDifference('gone', '').markup.trim()).toBe('<del>gone</del>');
});

test('a log is read past other entries, a resume and a torn line', () => {
  const step = (step: number, loss: number) =>
    JSON.stringify({ type: 'step', step, seconds: 1, stage: 'main', losses: { loss } });
  const log = ['{"type":"start"}', step(1, 9), step(2, 8), step(3, 7), '{"type":"st', step(2, 6), ''].join('\n');
  expect(parseLog(log).at(-1)).toMatchObject({ step: 2, losses: { loss: 6 } });
  expect(parseLog(log).map(({ step }) => step)).not.toContain(3);
});

test('a name cannot break out of a Markdown cell', () => {
  expect(markdownTable({ header: ['System', 'BLEU'], rows: [['a|<b>', '1.0']] }).split('\n')).toEqual([
    '| System   | BLEU |',
    '| -------- | ---: |',
    '| a\\|\\<b\\> |  1.0 |',
  ]);
});
