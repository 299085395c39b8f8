import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TstError } from '../../../runtime/src/errors.js';
import { BUNDLE_FORMAT, parseManifest } from '../../../runtime/src/manifest.js';

const file = { sha256: 'a'.repeat(64), bytes: 1 };
const valid = {
  format: 1,
  method: 'sast',
  styles: ['negative', 'positive'],
  targets: ['positive'],
  tokenizer: { version: 1, maxTokens: 30 },
  decoding: { copy: true, needsSource: false, rerank: { model: 1, style: 1, residue: 0, fluency: 1, content: 1 } },
  graphs: { encoder: 'a.onnx', decoder: 'a.onnx', words: 'a.onnx', classifier: 'a.onnx' },
  vocabulary: 'words.json',
  fluency: 'words.json',
  files: { 'a.onnx': file, 'words.json': file },
  training: {},
};

function failure(manifest) {
  try {
    parseManifest(typeof manifest === 'string' ? manifest : JSON.stringify(manifest));
  } catch (error) {
    expect(error).toBeInstanceOf(TstError);
    return error;
  }
}

const paths = (value, path = []) =>
  typeof value === 'object'
    ? Object.keys(value).flatMap((key) => [[...path, key], ...paths(value[key], [...path, key])])
    : [];

function withValue(path, value) {
  const manifest = JSON.parse(JSON.stringify(valid));
  path.slice(0, -1).reduce((parent, key) => parent[key], manifest)[path.at(-1)] = value;
  return manifest;
}

describe('parseManifest', () => {
  it('reads a manifest, and lets unknown keys through', () => {
    expect(parseManifest(JSON.stringify({ ...valid, extra: 1 }))).toEqual({ ...valid, extra: 1 });
  });

  it('refuses a newer format or tokenizer before anything else, with both versions', () => {
    const error = failure({ format: 99 });
    expect(error.code).toBe('newer-format');
    expect(error.message).toMatch(new RegExp(`format 99.*format ${BUNDLE_FORMAT}\\. Update`));
    expect(failure(withValue(['tokenizer', 'version'], 99)).code).toBe('newer-format');
  });

  it.each(['../a', '/etc/a', 'a/b', 'a\\b', '..', '%2e%2e', 'C:a', 'https://example.com/a', 'a?b', '', '__proto__'])(
    'refuses the file name %j',
    (name) => expect(failure({ ...valid, files: { ...valid.files, [name]: file } }).message).toMatch(/plain file name/),
  );

  it.each([
    [['graphs', 'decoder'], 'constructor'],
    [['graphs', 'generator'], '../other.onnx'],
    [['targets'], ['formal']],
    [['styles'], ['same', 'same']],
    [['tokenizer', 'maxTokens'], 0],
  ])('names %j when it is %j', (path, value) => {
    expect(failure(withValue(path, value)).message).toContain(`"${path.join('.')}" must be`);
  });

  it('needs every field but `training`', () => {
    for (const path of paths(valid).filter(([key]) => key !== 'training')) {
      expect(failure(withValue(path, undefined))?.code, path.join('.')).toBe('corrupt');
    }
  });

  it('fails only with its own error, whatever it is given', () => {
    const text = JSON.stringify(valid);
    const changed = fc
      .tuple(fc.constantFrom(...paths(valid)), fc.jsonValue())
      .map(([at, value]) => withValue(at, value));
    const cut = fc.nat(text.length - 1).map((length) => text.slice(0, length));
    fc.assert(
      fc.property(changed, (manifest) => void failure(manifest)),
      { seed: 5, numRuns: 1000 },
    );
    fc.assert(
      fc.property(fc.oneof(cut, fc.json(), fc.string()), (input) => failure(input) !== undefined),
      { seed: 6, numRuns: 500 },
    );
  });
});
