import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Decoding, rowOf } from '../../../runtime/src/decode/decoding.js';
import { END, PAD } from '../../../runtime/src/text/vocabulary.js';
import { encoderFeeds, reconstructionFeeds } from '../../../train/cae/feeds.js';
import { discriminatorLoss, fullLoss, latentsOf, reconstructionLoss, transfer } from '../../../train/cae/losses.js';
import { caeRewriter, caeWeights } from '../../../train/cae/model.js';
import { caeUpdates } from '../../../train/cae/steps.js';
import { resolveConfig } from '../../../train/config/resolve.js';
import { openEngine } from '../../../train/engine/open.js';
import { storeNetwork } from '../../../train/network.js';
import { Random } from '../../../train/random.js';
import { describeTensorflow } from '../../support/tensorflow.js';
import { mean, reference, sum } from './reference.js';
import { EXAMPLES, tinyCae, WORDS } from './tiny.js';

function batchOf(candidates = 0) {
  const { tokens: clean, lengths: cleanLengths } = encoderFeeds(EXAMPLES);
  return { ...reconstructionFeeds(EXAMPLES, { words: WORDS, candidates }, new Random(1)), clean, cleanLengths };
}

/** The mean over each style's examples, summed over the styles, as in all of the paper's equations. */
const expectation = (of) => sum([0, 1].map((style) => mean(EXAMPLES.filter((it) => it.style === style).map(of))));

function suite(name) {
  let engine;
  beforeAll(async () => {
    engine = await openEngine(name, { threads: 1 });
  });
  afterAll(() => engine.dispose());

  async function scalars(weights, batch, fn) {
    const outputs = await engine.store(weights).compile((w, inputs) => ({ outputs: fn(w, inputs) }))(batch);
    return Object.fromEntries(Object.entries(outputs).map(([key, { data }]) => [key, data[0]]));
  }

  it.each(['paper', 'fast'])('computes each loss of the preset %s', async (preset) => {
    const { settings, weights } = tinyCae(preset);
    const { encode, surprise, generate, discriminate } = reference(weights, settings);
    const moved = ({ tokens, style }) => generate(encode(tokens, style), 1 - style);
    const reconstruction = expectation(({ source, tokens, style }) => surprise(encode(source, style), tokens, style));
    const game = expectation(
      (it) =>
        Math.log(discriminate(encode(it.tokens, it.style), it.style)) +
        Math.log(1 - discriminate(moved(it), 1 - it.style)),
    );
    const adversarial =
      preset === 'paper' ? game : expectation((it) => -Math.log(discriminate(moved(it), 1 - it.style)));
    const cycle = expectation((it) => {
      const back = generate(moved(it), it.style);
      return sum(encode(it.tokens, it.style).map((x, at) => Math.abs(x - back[at])));
    });
    const [a, b, c] =
      preset === 'paper' ? [0.1, 1, 1] : [settings.reconstruction, settings.adversarial, settings.cycle];

    const found = await scalars(weights, batchOf(), (w, batch) => ({
      ...fullLoss(w, batch, settings),
      discriminator: discriminatorLoss(
        w,
        transfer(w, latentsOf(w, { ...batch, tokens: batch.clean, lengths: batch.cleanLengths })),
      ),
    }));
    expect(found).toEqual({
      reconstruction: expect.closeTo(reconstruction, 3),
      adversarial: expect.closeTo(adversarial, 3),
      cycle: expect.closeTo(cycle, 3),
      discriminator: expect.closeTo(-game, 3),
      loss: expect.closeTo(a * reconstruction + b * adversarial + c * cycle, 3),
    });
  });

  it('lets a sample of the words stand for the whole softmax', async () => {
    const { settings, weights } = tinyCae('fast');
    const { encode, surprise } = reference(weights, settings);
    const batch = batchOf(10);
    const counts = new Array(WORDS).fill(0);
    batch.candidates.data.forEach((word, at) => (counts[word] = Math.exp(batch.logWeights.data[at])));
    expect(batch.candidates.dims).toEqual([20]);
    expect(sum(counts)).toBeCloseTo(WORDS, 4);
    const { loss } = await scalars(weights, batch, (w, inputs) => ({ loss: reconstructionLoss(w, inputs) }));
    expect(loss).toBeCloseTo(
      expectation(({ source, tokens, style }) => surprise(encode(source, style), tokens, style, counts)),
      3,
    );
  });

  it.each(['paper', 'fast', 'autoencoder'])('decodes equation 10 step by step with the preset %s', async (preset) => {
    const { settings, weights } = tinyCae(preset);
    const { encode, surprise, generate } = reference(weights, settings);
    const requests = EXAMPLES.map(({ tokens, style }) => ({ tokens, source: style, target: 1 - style }));
    const decoding = await Decoding.start(storeNetwork(engine.store(weights), caeRewriter(settings)), requests);
    const [output, rows, totals] = [
      [5, 12, 3],
      [0, 1, 2, 3],
      [0, 0, 0, 0],
    ];
    for (const [at, word] of [...output, END].entries()) {
      await decoding.step(
        rows.map(() => output[at - 1] ?? PAD),
        [0, 0, 0, 0],
      );
      const logits = await decoding.logits(rows);
      for (const row of rows) totals[row] -= rowOf(logits, row)[word];
    }
    requests.forEach(({ tokens, source, target }, row) => {
      const z = encode(tokens, source);
      expect(totals[row]).toBeCloseTo(surprise(preset === 'autoencoder' ? z : generate(z, target), output, target), 3);
    });
  });

  /** The weights that each update changes, run one after another. */
  async function changedBy(updates, preset, model = {}) {
    const { config, weights } = tinyCae(preset, model);
    const store = engine.store(weights);
    const update = caeUpdates({ config, store });
    const { latents } = await store.compile((w, batch) => ({ outputs: { latents: latentsOf(w, batch) } }))(
      encoderFeeds(EXAMPLES),
    );
    const changes = {};
    for (const side of updates) {
      const before = store.read();
      await update[side]({ ...batchOf(), latents }, 0.01);
      const after = store.read();
      changes[side] = Object.keys(weights).filter((key) => before[key].data.join() !== after[key].data.join());
    }
    return { changes, named: (pattern) => Object.keys(weights).filter((key) => pattern.test(key)) };
  }

  it('lets each side update all of its own weights and no others', async () => {
    const { changes, named } = await changedBy(['warmUp', 'autoencoders', 'generators', 'discriminators'], 'fast');
    expect(changes).toEqual({
      warmUp: named(/^autoencoder\.(?!turns|style\.decoder)/),
      autoencoders: named(/^autoencoder\.(?!turns)/),
      generators: named(/^generator[01]/),
      discriminators: named(/^discriminator[01]/),
    });
    expect([changes.generators.length, changes.discriminators.length]).toEqual([8, 8]);
  });

  it('trains the autoencoders and the generators together end to end, against the discriminators', async () => {
    const { changes, named } = await changedBy(['autoencoders', 'discriminators'], 'paper');
    expect(changes).toEqual({
      autoencoders: named(/^(autoencoder|generator)[01]/),
      discriminators: named(/^discriminator[01]/),
    });
  });

  it("passes the game's gradient to the encoders, and not to the decoders, end to end", async () => {
    const { config, weights } = tinyCae('paper');
    // With every word masked, the reconstruction loss has no gradient.
    const batch = batchOf();
    batch.mask.data.fill(0);
    const store = engine.store(weights);
    await caeUpdates({ config, store }).autoencoders(batch, 0.01);
    const after = store.read();
    const moved = (key) => after[key].data.join() !== weights[key].data.join();
    expect(
      ['autoencoder0.encoder.kernel', 'autoencoder1.encoder.kernel', 'autoencoder0.decoder.kernel'].map(moved),
    ).toEqual([true, true, false]);
  });
}

describe('CAE on the onnx engine', () => suite('onnx'));
describeTensorflow('CAE on the tensorflow engine', () => suite('tensorflow'));

describe("CAE's first weights", () => {
  it('make a residual generator the identity', () => {
    const { settings, fresh } = tinyCae('fast');
    const { encode, generate } = reference(fresh, settings);
    const z = encode([3, 4, 5], 0);
    expect(generate(z, 1)).toEqual(z.map((x) => expect.closeTo(x, 6)));
  });

  it.each([
    ['paper', 128],
    ['paper-yahoo', 300],
  ])('have the sizes of section 4.1.3 in the preset %s', (preset, width) => {
    const { model } = resolveConfig({ method: 'cae', preset }, { sentences: 500_000, styles: 2 });
    const weights = caeWeights(model, { words: WORDS, styles: 2, tags: 0 }, new Random(1));
    const names = [
      'autoencoder1.embedding',
      'autoencoder0.encoder.recurrent',
      'generator1.output.kernel',
      'discriminator0.output.kernel',
    ];
    expect(names.map((key) => weights[key].dims)).toEqual([
      [WORDS, width],
      [width, 4 * width],
      [width, width],
      [width, 1],
    ]);
  });
});
