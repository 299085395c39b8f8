// After the shipped weights change, read the new outputs and keep them: npx vitest run tests/regression -u
import { basename } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as inBrowsers from '../../assets/index/index.js';
import * as inNode from '../../assets/index/node.js';
import { applyEdits, loadModel } from '../../runtime/src/node.js';
import { anyText } from '../support/any-text.js';
import { CASES } from './sentences.js';

describe.each(CASES)('$name to $to', ({ name, to, texts }) => {
  let model;
  beforeAll(async () => void (model = await loadModel(inNode[name], { device: 'cpu', threads: 1 })));
  afterAll(() => model.dispose());

  it.each([
    ['greedily', {}],
    ['with a beam', { beam: 8 }],
  ])('rewrites as before, %s', async (_, options) => {
    const results = await model.transfer(texts, { to, ...options });
    expect(Object.fromEntries(texts.map((text, at) => [text, results[at].text]))).toMatchSnapshot();
  });

  it('gives, for any string, edits that lead to the text and leave its facts alone', async () => {
    const inputs = fc.sample(anyText, { seed: 11, numRuns: 150 });
    const results = await model.transfer(inputs, { to, force: true });
    const facts = (text) => text.match(/\p{N}|<unk>|_num_|\n|😀|https:\/\/example\.com\/a|me@example\.org/gu);
    inputs.forEach((input, at) => {
      expect(applyEdits(input, results[at].edits)).toBe(results[at].text);
      expect(facts(results[at].text), input).toEqual(facts(input));
    });
    expect(results.filter(({ edits }) => edits.length > 0).length).toBeGreaterThan(10);
  });

  it('rewrites a text alone as in a batch', async () => {
    const together = await model.transfer(texts, { to });
    for (const [at, text] of texts.entries()) {
      const { confidence, ...alone } = await model.transfer(text, { to });
      expect(together[at]).toEqual({ ...alone, confidence: expect.closeTo(confidence, 3) });
    }
  });

  it('has every file named for bundlers', () => {
    const listed = Object.entries(inBrowsers[name]).map(([file, url]) => [file, basename(url as string)]);
    const files = ['manifest.json', ...Object.keys(model.manifest.files)];
    expect(listed.sort()).toEqual(files.sort().map((file) => [file, file]));
  });
});
