// What happens to a run when its process is killed, its disk fills or its terminal goes away.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statfsSync,
  statSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from 'vitest';
import { buildBundle } from '../../export/export.js';
import { readBundle } from '../../runtime/src/load/bundle.js';
import { nodeFiles } from '../../runtime/src/load/node-files.js';
import { Random } from '../../train/random.js';
import { MAIN, startTst, tempFolder, tst } from '../support/cli.js';
import { refused } from '../support/corpora.js';
import { BRIEF, kept, logOf, newRun, trainArgs, trainTiny } from '../support/training.js';

const KILLS = 20;
// It validates, and so saves, at every second step.
const [STEPS, SET] = [48, { ...BRIEF, 'validation.times': 24, 'validation.sentences': 8 }];
const resumeArgs = (out) => [...trainArgs(out, SET), '--steps', `${STEPS}`, '--resume'];
const resumeHere = (out, request?) => trainTiny({ out, set: SET, steps: STEPS, resume: true, ...request });

let unbroken;
beforeAll(async () => void (unbroken = (await resumeHere(newRun())).out));

/** The weights, the optimiser's moments, the best checkpoint and the validations in the log. */
async function expectAsUnbroken(run) {
  const summary = async (folder) => ({
    last: (await kept(folder)).tensors,
    best: buildBundle(await kept(folder, 'best')).manifest,
    log: logOf(folder).flatMap((line) => (line.type === 'validation' ? [{ ...line, seconds: 0 }] : [])),
  });
  expect(await summary(run)).toEqual(await summary(unbroken));
}

/** Starts a run, and resolves once it has done something to the `count`th file whose name matches. */
async function startUntil(out, pattern, count = 1) {
  mkdirSync(out, { recursive: true });
  const watcher = watch(out);
  const seen = new Promise((resolve) =>
    watcher.on('change', (_, name) => pattern.test(name) && --count === 0 && resolve(true)),
  );
  const started = startTst(resumeArgs(out));
  await Promise.race([seen, started.finished]);
  watcher.close();
  return started;
}

describe('kill -9', () => {
  it(`loses nothing, at ${KILLS} random moments`, async () => {
    const random = new Random('kills');
    // As it starts, between steps, within each kind of save, and within the export.
    const moments = [
      () => [/lock|config/, 1 + random.below(4), random.below(40)],
      () => [/^last\.safetensors$/, 1 + random.below(2), random.below(60)],
      () => [/^last.*partial/, 1 + random.below(8), 0],
      () => [/^(best|last).*partial/, 1 + random.below(8), 0],
      () => [/^log/, 3 + random.below(4), 0],
    ];
    const out = newRun();
    const reached = new Set();
    let [kills, withinSaves] = [0, 0];
    for (let attempt = 0; kills < KILLS || withinSaves === 0; attempt++) {
      expect(attempt).toBeLessThan(3 * KILLS);
      const [pattern, count, delay] = moments[attempt % moments.length]();
      const { child, finished } = await startUntil(out, pattern, count);
      if (delay > 0) await sleep(delay);
      child.kill('SIGKILL');
      const { signal, code, stderr } = await finished;
      expect(signal ?? code, stderr).toBeOneOf(['SIGKILL', 0]);
      if (signal) kills++;

      const files = readdirSync(out);
      if (files.some((name) => name.endsWith('.partial'))) withinSaves++;
      if (files.includes('best.safetensors')) await kept(out, 'best');
      const { fraction } = files.includes('last.safetensors') ? (await kept(out)).progress : { fraction: 0 };
      reached.add(fraction);
      // A run that got to its end makes way for another.
      if (fraction < 1) continue;
      await expectAsUnbroken(out);
      rmSync(out, { recursive: true });
    }
    expect(reached.size).toBeGreaterThanOrEqual(5);
    await resumeHere(out);
    await expectAsUnbroken(out);
    expect(readdirSync(out).sort()).toEqual(['best.safetensors', 'config.json', 'last.safetensors', 'log.jsonl']);
  }, 600_000);

  it('within the export leaves no half bundle, and --resume exports again', async () => {
    const out = (await resumeHere(newRun())).out;
    const { child, finished } = await startUntil(out, /^\.model\.partial/);
    child.kill('SIGKILL');
    await finished;
    const model = join(out, 'model');
    if (existsSync(model)) await readBundle(model, nodeFiles, {});
    expect(await tst(resumeArgs(out))).toMatchObject({ code: 0, stdout: `${model}\n` });
    expect((await readBundle(model, nodeFiles, {})).manifest.files).toEqual(
      buildBundle(await kept(unbroken, 'best')).manifest.files,
    );
    expect(readdirSync(out).filter((name) => name.startsWith('.'))).toEqual([]);
  });
});

describe('a run that is told to stop', () => {
  it.each([
    ['Ctrl-C, pressed twice', ['SIGINT', 'SIGINT'], 130],
    ['SIGTERM', ['SIGTERM'], 143],
    ['a closed terminal', ['SIGHUP'], 129],
  ])('by %s saves first', async (_, signals, exitCode) => {
    const out = newRun();
    const { child, finished } = await startUntil(out, /^config\.json$/);
    if (signals[0] === 'SIGHUP') child.stderr.destroy();
    for (const signal of signals) child.kill(signal);
    const { code, stdout, stderr } = await finished;
    expect([code, stdout]).toEqual([exitCode, '']);
    if (signals[0] !== 'SIGHUP') expect(stderr).toMatch(/Saved\. .*--resume/);
    expect((await kept(out)).progress).toMatchObject({
      steps: { classifier: expect.toSatisfy((count) => count > 0) },
      fraction: expect.toSatisfy((x) => x < 1),
    });
    if (signals[0] !== 'SIGINT') return;
    await resumeHere(out);
    await expectAsUnbroken(out);
  });
});

describe('a full disk', () => {
  /** Trains until the first validation has been saved. */
  async function begun(out) {
    const stop = new AbortController();
    await resumeHere(out, { signal: stop.signal, report: ({ type }) => type === 'validation' && stop.abort() });
    return readFileSync(join(out, 'last.safetensors'));
  }

  async function expectSurvived(out, before, { code, stderr }, cause) {
    expect(code, stderr).toBe(2);
    expect(stderr).toMatch(new RegExp(`error: Cannot write .*${cause}.*--resume.*\n$`));
    expect(readFileSync(join(out, 'last.safetensors')).equals(before)).toBe(true);
    expect(readdirSync(out).filter((name) => /partial|lock/.test(name))).toEqual([]);
  }

  it('stops the run with its checkpoint whole, and it goes on once there is room', async ({ skip }) => {
    const disk = tempFolder();
    skip(
      spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', disk]).status !== 0,
      'Mounting is not allowed here.',
    );
    try {
      const [out, ballast] = [join(disk, 'run'), join(disk, 'ballast')];
      const before = await begun(out);
      const { bavail, bsize } = statfsSync(disk);
      writeFileSync(ballast, Buffer.alloc(bavail * bsize - Math.floor(before.length / 2)));
      await expectSurvived(out, before, await tst(resumeArgs(out)), 'the disk is full');

      // With no room at all, not even the lock can be written.
      rmSync(ballast);
      expect(() => writeFileSync(ballast, Buffer.alloc(3e6))).toThrow(/ENOSPC/);
      await refused(resumeHere(out), /the disk is full/);
      rmSync(ballast);
      await resumeHere(out);
      await expectAsUnbroken(out);
    } finally {
      spawnSync('umount', [disk]);
    }
  });

  it.skipIf(process.platform === 'win32')('or a limit on the size of files does the same', async () => {
    const out = newRun();
    const before = await begun(out);
    // Shells count in blocks of 512 or 1024 bytes.
    const blocks = Math.floor(statSync(join(out, 'last.safetensors')).size / 2048);
    const { status, stderr } = spawnSync(
      'sh',
      ['-c', `ulimit -f ${blocks} && exec "$@"`, 'sh', process.execPath, MAIN, ...resumeArgs(out)],
      { encoding: 'utf8' },
    );
    await expectSurvived(out, before, { code: status, stderr }, 'size limit');
  });
});

describe('two processes', () => {
  it('cannot train into one folder, even with --overwrite, and the first is not disturbed', async () => {
    const out = newRun();
    const { child, finished } = await startUntil(out, /^config\.json$/);
    child.kill('SIGSTOP');
    try {
      for (const request of [{ resume: true }, { resume: false, overwrite: true }]) {
        await refused(resumeHere(out, request), new RegExp(`Another run \\(process ${child.pid} `));
      }
    } finally {
      child.kill('SIGCONT');
    }
    expect((await finished).code).toBe(0);
    await expectAsUnbroken(out);
  });
});
