// A contender that takes real training steps, and can tell the peer what they computed.
import { Fluency } from '../../../runtime/src/decode/fluency.js';
import { rowOf } from '../../../runtime/src/decode/decoding.js';
import { openEngine } from '../../../train/engine/open.js';
import { prepare } from '../../../train/loop/prepare.js';
import { storeNetwork } from '../../../train/network.js';
import { Random } from '../../../train/random.js';
import { answer } from './contender.js';
import { now, sum } from './figures.js';
import { forPeer, operations } from './setting.js';

let prepared, steps, count: number;
/** What the step under way has fed to its search and its update, and the seconds of that update. */
let seen;

function watched(store, network) {
  const { compileAdam } = store;
  store.compileAdam &&= (fn, rule) => {
    const update = compileAdam(fn, rule);
    return async (feeds, learningRate) => {
      const began = now();
      const losses = await update(feeds, learningRate);
      Object.assign(seen, { feeds, seconds: now() - began });
      return losses;
    };
  };
  const run = (feeds) => {
    const sentences = Array.from(feeds.lengths.data, (length: number, row) => [
      ...rowOf(feeds.tokens, row).subarray(0, length - 1),
    ]);
    seen.requests = { sentences, targets: [...feeds.target.data] };
    return network.encoder.run(feeds);
  };
  return { ...network, encoder: { run } };
}

/** The same steps every time. With a learning rate of 0 they also do the same work. */
async function round(stage: string) {
  const [taken, began] = [[], now()];
  for (let index = 0; index < count; index++) {
    seen = {};
    const result = await steps[stage]({ index, learningRate: 0, random: new Random('bench', stage, index) });
    taken.push({ ...seen, ...result });
  }
  return { taken, seconds: now() - began };
}

await answer({
  async load({ request, engine, threads, steps: stepCount }) {
    prepared = await prepare(request, () => {});
    const { method, config, start } = prepared;
    const store = (await openEngine(engine, { threads })).store(start.tensors);
    const network = watched(store, storeNetwork(store, method.rewriter(config.model)));
    const { warmUp, main } = method.steps({ ...prepared, store, network, fluency: Fluency.parse(start.fluency) });
    [steps, count] = [{ 'warm-up': warmUp, main }, stepCount];
  },

  async train({ stage }) {
    const { taken, seconds } = await round(stage);
    const total = (key: string) => sum(taken.map((step) => step[key]));
    const losses = taken.map((step) => step.losses.loss);
    return { seconds, sentences: total('sentences'), updating: total('seconds'), losses };
  },

  /** The peer's weights and steps, and the operations that each stage's updates need, without any padding. */
  async record({ path }) {
    const { config, start } = prepared;
    const each = operations(start);
    const plain = ([name, { dims, data }]) => [name, { dims, data: [...data], int: data instanceof Int32Array }];
    const used = ({ data }) => data.filter(Boolean).length;
    const [recorded, flops] = [{}, {}];
    for (const stage of Object.keys(steps)) {
      const { taken } = await round(stage);
      recorded[stage] = taken.map(({ feeds, requests }) => ({
        feeds: Object.fromEntries(Object.entries(feeds).map(plain)),
        requests,
      }));
      const forward = taken.map(
        ({ feeds }) =>
          used(feeds.tokens) * each.token +
          used(feeds.weights) * (each.step + each.tag) +
          used(feeds.writtenWeights) * each.word,
      );
      flops[stage] = 3 * sum(forward);
    }
    const prepare = { steps: recorded, clip: config.training.clip, beam: config.model.beam };
    return { load: forPeer(path, start), prepare, flops };
  },
});
