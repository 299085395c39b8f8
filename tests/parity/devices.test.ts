// Every kind of network, on every device, against the same weights in TF.js.
import { existsSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { REWRITERS } from '../../graphs/index.js';
import type { DeviceDriver } from '../../runtime/src/devices/backend.js';
import { nodeDevices } from '../../runtime/src/devices/node.js';
import { readBundle } from '../../runtime/src/load/bundle.js';
import { nodeFiles } from '../../runtime/src/load/node-files.js';
import { FIRST_WORD, UNKNOWN } from '../../runtime/src/text/vocabulary.js';
import { Random } from '../../train/random.js';
import { describeBrowser } from '../support/browser.js';
import { KINDS, tinyBundle } from '../support/bundles.js';
import { tempFolder } from '../support/cli.js';
import { expectParity, margin } from './compare.js';
import { openParityPage } from './open.js';
import { probe, probeBundle } from './probe.js';

const kinds = Object.keys(KINDS);
const root = tempFolder();
const cases = {};

beforeAll(async () => {
  for (const kind of kinds) {
    const { folder, network, checkpoint } = await tinyBundle(kind, `${root}/${kind}`);
    const random = new Random(kind);
    const word = () => FIRST_WORD + Math.floor(random.next() * checkpoint.vocabulary.length);
    const requests = [1, 3, 6, 7].map((length, at) => ({
      tokens: Array.from({ length }, (_, place) => (place === 2 ? UNKNOWN : word())),
      // An untrained copy decoder would jump to the end at once.
      locked: Array.from({ length }, (_, place) => length > 6 && place !== 3),
      source: at % 2,
      target: 1 - (at % 2),
    }));
    cases[kind] = {
      bundle: await readBundle(folder, nodeFiles, {}),
      requests,
      reference: await probe(network, requests),
    };
  }
});

it('has a bundle of every method', () => {
  const covered = new Set(Object.values(KINDS).map(({ method }) => method));
  expect(covered).toEqual(new Set(REWRITERS.keys()));
});

it('tells a tie from a difference', () => {
  const steps = [{ cursor: 1, logits: [0, 0, 0, -1, -1, -3], gate: [0.5], pointer: [-2, -0.25] }];
  const apart = (...moves) => {
    const [one, other] = moves.map(([token, origin]) => ({ tokens: [token], origins: [origin], score: 0 }));
    return margin({ tokens: [5, 6, 7], source: 0, target: 1 }, steps, one, other);
  };
  expect(apart([3, -1], [4, -1])).toBe(0);
  expect([apart([3, -1], [5, -1]), apart([3, -1], [6, 1]), apart([6, 1], [7, 2])]).toEqual([2, 0.5, 1.75]);
});

// Recent GPUs would otherwise round a product's factors to 10 bits.
process.env.NVIDIA_TF32_OVERRIDE = '0';
const hasGpu = existsSync('/dev/nvidiactl') || Boolean(process.env.TST_CUDA);

describe.each(['cpu', 'wasm', 'cuda'] as const)('Node on %s', (device) => {
  it.for(kinds)('agrees with TF.js on %s', async (kind, { skip }) => {
    skip(device === 'cuda' && !hasGpu, 'There is no NVIDIA GPU. TST_CUDA=1 demands one.');
    const { bundle, requests, reference } = cases[kind];
    const backend = await (nodeDevices().drivers[device] as DeviceDriver).start({ threads: 1 });
    expectParity(await probeBundle(bundle, backend, requests, reference.greedy), reference, requests);
  });
});

/** From ONNX Runtime's log: for each session, its count of nodes on WebGPU and the operators left to the CPU. */
function placements(log: string[]) {
  return log
    .join('\n')
    .split('Node placements')
    .slice(1)
    .map((report) => {
      const [, count = 0] = /\[WebGpuExecutionProvider\]. Number of nodes: (\d+)/.exec(report) ?? [];
      const cpu = report.split('placed on').find((part) => part.startsWith(' [CPUExecutionProvider]')) ?? '';
      return { webgpu: Number(count), cpu: [...cpu.matchAll(/\] +(\w+) \(/g)].map(([, operator]) => operator) };
    });
}

describeBrowser('Chromium', () => {
  let server, page;
  beforeAll(async () => {
    ({ server, page } = await openParityPage(root));
  });
  afterAll(() => server.close());

  // The software GPU takes most of a minute to compile a network, so it gets each method's default. TST_PARITY=all adds the rest.
  const onWebgpu = kinds.filter((kind) => process.env.TST_PARITY === 'all' || KINDS[kind].preset === 'fast');

  it.each([...kinds.map((kind) => ['wasm', kind]), ...onWebgpu.map((kind) => ['webgpu', kind])])(
    'on %s agrees with TF.js on %s',
    async (device, kind) => {
      const { bundle, requests, reference } = cases[kind];
      const task = { url: kind, device, requests, paths: reference.greedy };
      const { findings, log } = JSON.parse(await page.evaluate(`probeHere(${JSON.stringify(task)})`));
      expectParity(findings, reference, requests);
      expect(findings.resident).toBe(device === 'webgpu');
      if (device !== 'webgpu') return;
      const sessions = placements(log);
      expect(sessions.length).toBeGreaterThanOrEqual(Object.keys(bundle.manifest.graphs).length);
      expect(sessions.filter(({ webgpu }) => webgpu === 0)).toEqual([]);
      // WebGPU has no LogSoftmax. It comes last, on scores that the search reads on the CPU in any case.
      // Shapes are always worked out there, and SAST's decoder joins two sizes into one.
      expect(sessions.filter(({ cpu }) => cpu.indexOf('Concat') !== cpu.lastIndexOf('Concat'))).toEqual([]);
      const allowed = ['LogSoftmax', ...(kind.startsWith('sast') ? ['Concat'] : [])];
      expect(new Set(sessions.flatMap(({ cpu }) => cpu))).toEqual(new Set(allowed));
    },
  );
});
