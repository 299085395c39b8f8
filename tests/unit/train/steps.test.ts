// A whole step of each stage (generation, losses, gradients, clipping and Adam), on both engines, against eager TF.js.
import { expect, it } from 'vitest';
import { Fluency } from '../../../runtime/src/decode/fluency.js';
import { floats } from '../../../runtime/src/decode/graph.js';
import { classifierStep } from '../../../train/classifier.js';
import { storeNetwork } from '../../../train/network.js';
import { Random } from '../../../train/random.js';
import { tinyCheckpoint } from '../../support/bundles.js';
import { describeEngines, eager, expectClose } from '../../support/eager.js';

const SIZES = { 'model.embedding': 6, 'model.hidden': 4, 'training.batch': 8, 'classifier.widths': [1, 3] };
const RATE = 0.01;

async function takeStep(engine, kind, stage) {
  const { checkpoint, ...tiny } = tinyCheckpoint(kind, SIZES);
  // A classifier that is sure of one style accepts the rewrites into it, so the fast recipe has some to learn from.
  const before = { ...checkpoint.tensors, 'classifier.output.bias': floats([2, -2]) };
  const store = engine.store(before);
  const network = storeNetwork(store, tiny.method.rewriter(tiny.config.model));
  const session = { ...tiny, store, network, fluency: Fluency.parse(checkpoint.fluency) };
  const step = stage === 'classifier' ? classifierStep(session) : tiny.method.steps(session)[stage];
  const { losses } = await step({ index: 0, learningRate: RATE, random: new Random(stage) });
  return { losses, before, after: store.read() };
}

const references = new Map();

describeEngines((engine) => {
  it.each([
    ['sast-small', 'classifier'],
    ['sast-small', 'warmUp'],
    ['sast-small', 'main'],
    ['sast-paper', 'main'],
    ['sast-fast', 'warmUp'],
    ['sast-fast', 'main'],
  ])('takes the step of eager TF.js: %s, %s', async (kind, stage) => {
    if (!references.has(kind + stage)) references.set(kind + stage, await takeStep(eager, kind, stage));
    const [found, wanted] = [await takeStep(engine(), kind, stage), references.get(kind + stage)];
    expect(found.losses).toEqual(
      Object.fromEntries(Object.entries(wanted.losses).map(([name, x]) => [name, expect.closeTo(x, 4)])),
    );

    // After one step the optimiser's mean is the clipped gradient.
    const moments = ({ after }) =>
      Object.fromEntries(Object.entries(after).filter(([name]) => name.startsWith('adam/')));
    expectClose(moments(found), moments(wanted), 1e-5);
    for (const [name, { data }] of Object.entries(wanted.before)) {
      const moved = found.after[name].data.some((x, at) => x !== data[at]);
      expect(moved, name).toBe(name.startsWith('classifier') === (stage === 'classifier'));
      // Adam's first step follows only the gradient's sign, which rounding decides where that is all but zero.
      const clear = ({ after }) => ({
        [name]: floats(
          after[name].data.filter((_, at) => !(Math.abs(wanted.after[`adam/mean/${name}`]?.data[at]) < 1e-5)),
        ),
      });
      expectClose(clear(found), clear(wanted), RATE / 100);
    }
  });
});
