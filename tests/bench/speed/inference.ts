import { join } from 'node:path';
import { classify } from '../../../runtime/src/decode/classify.js';
import { greedy } from '../../../runtime/src/decode/greedy.js';
import type { DeviceDriver } from '../../../runtime/src/devices/backend.js';
import { nodeDevices } from '../../../runtime/src/devices/node.js';
import { openSessions } from '../../../runtime/src/devices/sessions.js';
import { readBundle } from '../../../runtime/src/load/bundle.js';
import { nodeFiles } from '../../../runtime/src/load/node-files.js';
import { words } from '../../../runtime/src/text/tokenizer.js';
import { alternate, ours, peer, type Contender } from './contender.js';
import { demand, latencies, median, printTable, shown, sum } from './figures.js';
import { copyOnly, forPeer, operations, type Setting } from './setting.js';

/** The peer takes whichever of these batch sizes suits it best. */
const PEER_ROWS = [128, 256, 512];

/** Greedy rewrites from the float32 bundle, without the guards against loops, which the peer does not have. */
async function ourTokens({ bundles, texts, to, checkpoint }: Setting, count: number) {
  const bundle = await readBundle(bundles.float32, nodeFiles, {});
  const target = checkpoint.styles.indexOf(to);
  const sentences = texts.slice(0, count).map((text) => bundle.vocabulary.encode(words(text)));
  const requests = sentences.map((tokens) => ({ tokens, source: 0, target }));
  const sessions = await openSessions(bundle, await (nodeDevices().drivers.cpu as DeviceDriver).start({}));
  const options = { guards: false, copyOnly: copyOnly(checkpoint.vocabulary) };
  const rewrites = await sessions.use((network) => greedy(network, requests, options));
  const probabilities = (await sessions.use((network) => classify(network, sentences))).map((row) => row[target]);
  await sessions.release();

  const each = operations(checkpoint);
  const flops = rewrites.map(({ tokens, origins }, at) => {
    const [read, steps] = [sentences[at].length + 1, tokens.length + 1];
    const rewriting = read * each.token + steps * (each.step + each.classified);
    const written = origins!.filter((origin) => origin < 0).length;
    return read * each.classified + (probabilities[at] > 0.5 ? 0 : rewriting + written * each.word);
  });
  return { sentences, rewrites, probabilities, flops: sum(flops) / flops.length };
}

/** One arrangement of cores for ours or for the peer. Each method answers in seconds. */
interface Entry {
  name: string;
  processes: Contender[];
  bulk(texts: string[]): Promise<number>;
  singly(texts: string[]): Promise<number[]> | undefined;
}

const arrangement = (threads: number, processes: number): string =>
  processes > 1 ? `${processes} processes` : threads > 1 ? `${threads} threads` : '1 thread';

async function ourEntry({ bundles, to }: Setting, threads: number, processes: number): Promise<Entry> {
  const own = ours('rewriter');
  await own.call('load', { model: bundles.int8, to, threads, processes });
  return {
    name: `tst, ${arrangement(threads, processes)}`,
    processes: [own],
    bulk: (texts) => own.call('bulk', { texts }),
    singly: (texts) => (processes > 1 ? undefined : own.call('singly', { texts })),
  };
}

async function peerEntry(setting: Setting, threads: number, count: number): Promise<Entry> {
  const target = setting.checkpoint.styles.indexOf(setting.to);
  const load = forPeer(join(setting.folder, 'weights.safetensors'), setting.checkpoint);
  const processes = Array.from({ length: count }, () => peer(setting.python!, threads));
  await Promise.all(processes.map((one) => one.call('load', { ...load, threads })));
  const bulk = async (texts: string[], rows: number) => {
    const shareOf = (at: number) => texts.filter((_, line) => line % count === at);
    const seconds = processes.map((one, at) => one.call('bulk', { texts: shareOf(at), target, rows }));
    return Math.max(...(await Promise.all(seconds)));
  };
  const sample = setting.texts.slice(0, 2000 * setting.size);
  const tasks = PEER_ROWS.map((rows) => () => bulk(sample, rows));
  const trials = (await alternate(1, tasks)).flat();
  const rows = PEER_ROWS[trials.indexOf(Math.min(...trials))];
  return {
    name: `PyTorch, ${arrangement(threads, count)}`,
    processes,
    bulk: (texts) => bulk(texts, rows),
    singly: (texts) => (count > 1 ? undefined : processes[0].call('singly', { texts, target })),
  };
}

export async function inference(setting: Setting): Promise<void> {
  const { texts, python, cores, rounds, size } = setting;
  const cycled = (count: number) =>
    Array.from({ length: Math.ceil(count * size) }, (_, at) => texts[at % texts.length]);
  const [many, few] = [cycled(7500), cycled(200)];
  const ways = [[1, 1], ...cores.slice(1).flatMap((all) => [[all, 1] as const, [1, all] as const])];
  const entries: Entry[] = [];
  for (const open of python ? [ourEntry, peerEntry] : [ourEntry]) {
    for (const [threads, processes] of ways) entries.push(await open(setting, threads, processes));
  }
  const inTurn = <T>(task: (entry: Entry) => Promise<T>) =>
    alternate(
      rounds,
      entries.map((entry) => () => task(entry)),
    );
  const speeds = (await inTurn((entry) => entry.bulk(many))).map((seconds) => many.length / median(seconds));
  const singles = (await inTurn(async (entry) => (await entry.singly(few)) ?? [])).map((lists) => lists.flat());
  const rows = [];
  for (const [at, { name, processes }] of entries.entries()) {
    const megabytes = singles[at].length > 0 ? await processes[0].call('megabytes') : undefined;
    rows.push([name, shown(speeds[at]), ...latencies(singles[at]), shown(megabytes)]);
  }

  const own = await ourTokens(setting, Math.ceil(1000 * size));
  const achieved = (own.flops * speeds[0]) / 1e9;
  const notes = [
    `On one thread, from string to string, tst does ${shown(achieved, 1)} GFLOPS of needed products, ` +
      `which is ${shown((100 * achieved) / setting.rate)}% of the machine's rate.`,
  ];
  if (python) {
    const sides = (values: number[]) => [values.slice(0, ways.length), values.slice(ways.length)];
    const [bulk, peerBulk] = sides(speeds).map((side) => Math.max(...side));
    const [single, peerSingle] = sides(singles.map((seconds) => median(seconds) ?? Infinity)).map((side) =>
      Math.min(...side),
    );
    const target = setting.checkpoint.styles.indexOf(setting.to);
    const theirs = await entries[ways.length].processes[0].call('tokens', { sentences: own.sentences, target });
    const same = own.rewrites.filter(({ tokens }, at) => tokens.join() === theirs.rewrites[at].join()).length;
    const gap = Math.max(...own.probabilities.map((value, at) => Math.abs(value - theirs.probabilities[at])));
    notes.unshift(
      `Taking each side's best, tst has ${shown(bulk / peerBulk, 2)} times PyTorch's speed in bulk ` +
        `(${shown(speeds[0] / speeds[ways.length], 2)} on one thread), and ${shown(peerSingle / single, 2)} times for one sentence.`,
      `PyTorch gives our tokens for ${shown(same)} of ${shown(own.sentences.length)} sentences.`,
    );
    demand(
      same >= 0.995 * own.sentences.length && gap < 1e-3,
      "PyTorch's answers are not ours. Mend tests/bench/peer.py.",
    );
  }
  printTable(
    'Rewriting in Node',
    ['', 'Bulk, sentences a second', 'One: p50, ms', 'p99, ms', 'Peak MB'],
    rows,
    notes.join('\n'),
  );
  await Promise.all(entries.flatMap(({ processes }) => processes.map(({ stop }) => stop())));
}
