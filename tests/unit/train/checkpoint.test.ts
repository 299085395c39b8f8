import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CHECKPOINT_FORMAT, encodeCheckpoint, parseCheckpoint } from '../../../train/checkpoint/checkpoint.js';
import { fromHalves, toHalves } from '../../../train/checkpoint/half.js';
import { decodeMetadata, decodeTensors, encodeSafetensors } from '../../../train/checkpoint/safetensors.js';

const CHECKPOINT = {
  config: {
    method: 'sast',
    preset: 'fast',
    seed: 1,
    data: { maxTokens: 40 },
    rerank: { model: 1, style: 1, residue: 0, fluency: 1, content: 1 },
  },
  styles: ['negative', 'positive'],
  targets: ['positive'],
  tokenizer: 1,
  vocabulary: ['constructor', '__proto__', '<eos>', 'é😀'],
  decoding: { copy: true, needsSource: false },
  corpus: { hash: 'abc', texts: [3, 4] },
  ancestors: [],
  progress: {
    steps: { classifier: 1, 'warm-up': 2, main: 3 },
    fraction: 0.5,
    classifierDone: true,
    seconds: 9,
    logBytes: 7,
  },
  tensors: {
    table: { dims: [2, 2], data: Float32Array.of(1, -2, 0.5, 0) },
    'adam/steps/table': { dims: [], data: Float32Array.of(5) },
  },
  fluency: Uint8Array.of(1, 2, 3),
};
const FILE = Buffer.from(encodeCheckpoint(CHECKPOINT));
const HEADER_END = 8 + Number(FILE.readBigUInt64LE());
const SEEDED = { seed: 7, numRuns: 500 };

/** Damage must give one message that names the file, unless it touched nothing that is read. */
function expectRefusedOrSame(bytes) {
  let parsed;
  try {
    parsed = parseCheckpoint(bytes, 'run/last');
  } catch (error) {
    expect(error).toMatchObject({ name: 'TstError', message: expect.stringMatching(/^run\/last /) });
    return 'refused';
  }
  expect(parsed).toEqual(CHECKPOINT);
  return 'same';
}

function withHeader(change) {
  const header = JSON.parse(FILE.toString('utf8', 8, HEADER_END));
  change(header);
  const [length, json] = [Buffer.alloc(8), Buffer.from(JSON.stringify(header))];
  length.writeBigUInt64LE(BigInt(json.length));
  return Buffer.concat([length, json, FILE.subarray(HEADER_END)]);
}

describe('a checkpoint', () => {
  it('gives back any words and tensors, from any place in memory', () => {
    const tensor = fc.array(fc.nat(4), { maxLength: 3 }).chain((dims) => {
      const length = dims.reduce((product, size) => product * size, 1);
      return fc.float32Array({ minLength: length, maxLength: length }).map((data) => ({ dims, data }));
    });
    const tensors = fc.dictionary(
      fc.string().map((name) => `w.${name}`),
      tensor,
      { noNullPrototype: true },
    );
    const property = fc.property(
      tensors,
      fc.array(fc.string({ unit: 'binary' })),
      fc.uint8Array(),
      fc.nat(7),
      (tensors, vocabulary, fluency, shift) => {
        const checkpoint = { ...CHECKPOINT, tensors, vocabulary, fluency };
        const shifted = Buffer.concat([Buffer.alloc(shift), encodeCheckpoint(checkpoint)]).subarray(shift);
        expect(parseCheckpoint(shifted, 'file')).toEqual(checkpoint);
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 100 });
  });

  it('is a safetensors file', () => {
    const { table, __metadata__ } = JSON.parse(FILE.toString('utf8', 8, HEADER_END));
    expect([HEADER_END % 8, table, __metadata__.tst_format]).toEqual([
      0,
      { dtype: 'F32', shape: [2, 2], data_offsets: [0, 16] },
      '1',
    ]);
    expect(FILE.readFloatLE(HEADER_END + 4)).toBe(-2);
  });

  it('is refused when cut off at any byte', () => {
    for (const length of FILE.keys())
      expect(expectRefusedOrSame(FILE.subarray(0, length)), `${length} bytes`).toBe('refused');
  });

  it('is never misread with one byte changed', () => {
    const random = fc.sample(fc.integer({ min: 1, max: 255 }), { seed: 7, numRuns: FILE.length });
    const verdicts = [...FILE].map((byte, at) => expectRefusedOrSame(FILE.with(at, byte ^ random[at])));
    expect(verdicts.slice(HEADER_END)).not.toContain('same');
  });

  it('is never misread with any value in its header', () => {
    const place = fc.constantFrom(
      ...['dtype', 'shape', 'data_offsets'].map((key) => ['table', key]),
      ...['tst', 'tst_format', 'sha256'].map((key) => ['__metadata__', key]),
    );
    const value = fc.oneof(
      fc.jsonValue(),
      fc.array(fc.oneof(fc.nat(20), fc.maxSafeInteger()), { maxLength: 3 }),
      fc.constantFrom('F16', 'U8', undefined),
    );
    fc.assert(
      fc.property(
        place,
        value,
        ([entry, key], it) => void expectRefusedOrSame(withHeader((header) => (header[entry][key] = it))),
      ),
      SEEDED,
    );
  });

  it('is not found in other bytes', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => expectRefusedOrSame(bytes) === 'refused'),
      SEEDED,
    );
    const foreign = encodeSafetensors({ metadata: { format: 'pt' }, tensors: new Map() });
    expect(() => parseCheckpoint(foreign, 'file')).toThrow(/tst did not write it/);
  });

  it('of a newer format is refused with both versions, whatever its tensors are', () => {
    const newer = withHeader(
      (header) =>
        (Object.assign(header, { table: { dtype: 'BF16' } }).__metadata__.tst_format = `${CHECKPOINT_FORMAT + 1}`),
    );
    expect(() => parseCheckpoint(newer, 'file')).toThrow(
      `format ${CHECKPOINT_FORMAT + 1}, and this tst reads up to format ${CHECKPOINT_FORMAT}`,
    );
  });

  it('can hold its tensors in half precision', () => {
    const half = encodeCheckpoint(CHECKPOINT, { half: true });
    expect([...decodeTensors(half).get('table').data]).toEqual([0x3c00, 0xc000, 0x3800, 0]);
    expect(decodeMetadata(half).tst).toBe(decodeMetadata(FILE).tst);
    expect(parseCheckpoint(half, 'file')).toEqual(CHECKPOINT);
  });
});

describe('half precision', () => {
  const finite = Uint16Array.from({ length: 0x7c00 }, (_, bits) => bits);
  const sizes = fromHalves(finite);

  it('keeps every number that it can hold', () => {
    expect([sizes[1], sizes[0x400], sizes[0x3555], sizes.at(-1)]).toEqual([2 ** -24, 2 ** -14, 0.333251953125, 65504]);
    expect(toHalves(sizes).every((bits, at) => bits === at)).toBe(true);
  });

  it('rounds to the nearest, and holds larger numbers at its largest', () => {
    const between = (share) => toHalves(sizes.subarray(1).map((size, at) => sizes[at] + share * (size - sizes[at])));
    expect(between(0.4).every((bits, at) => bits === at)).toBe(true);
    expect(between(0.6).every((bits, at) => bits === at + 1)).toBe(true);
    expect([...fromHalves(toHalves(Float32Array.of(1e9, -1e9)))]).toEqual([65504, -65504]);
  });
});
