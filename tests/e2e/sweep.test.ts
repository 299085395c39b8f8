import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { lockFolder } from '../../train/loop/lock.js';
import { tempFolder, tst } from '../support/cli.js';
import { startRedis } from '../support/redis-server.js';
import { describeRedis, startService, type Service } from '../support/services.js';
import { BRIEF, kept, shortSentences, TINY } from '../support/training.js';

// The corpus has no splits, so the seeds compare only if the sweep makes the same ones for each.
const cwd = tempFolder({
  'corpus/negative.txt': shortSentences('train', 'negative').slice(0, 120).join('\n'),
  'corpus/positive.txt': shortSentences('train', 'positive').slice(0, 120).join('\n'),
  'tiny.json': JSON.stringify({
    corpus: 'corpus',
    steps: 64,
    seeds: [1, 2],
    set: { ...TINY, ...BRIEF, 'training.warmUpShare': 1, 'validation.sentences': 8, 'validation.times': 8 },
    variants: { '<b>tiny': {} },
    evaluate: { limit: 8 },
  }),
});
const env = { TST_CACHE: tempFolder() };
const sweep = (...args: string[]) => ['sweep', 'tiny.json', ...args];
const trial = (out: string, seed: number) => join(cwd, out, `trials/b-tiny/seed-${seed}`);
const started: Service[] = [];
const start = (args: string[]) => (started.push(startService(args, { cwd, env })), started.at(-1));
afterAll(() => Promise.all(started.map((service) => service.stop('SIGKILL'))));

describe('tst sweep', () => {
  let results;

  it('goes on after Ctrl-C and past a failed trial, and gathers the seeds in one table and report', async () => {
    const local = sweep('--seeds', '1,2,3', '--jobs', '1', '--json');
    const interrupted = start(local);
    await interrupted.says(/seed 1\] Training/);
    expect(await interrupted.stop('SIGINT')).toMatchObject({ code: 130, stdout: '' });

    // This makes the third trial fail.
    mkdirSync(join(trial('runs/tiny', 3), 'model'));
    const { code, stdout, stderr } = await tst(local, { cwd, env });
    expect(stderr).toMatch(/seed 1\] Resuming.*1 of 3 trials failed/s);
    expect(code).toBe(2);
    results = JSON.parse(stdout);
    expect(results).toMatchObject({
      split: 'dev',
      rows: [{ name: 'copy' }, { name: '<b>tiny', seeds: [1, 2] }],
      warnings: expect.arrayContaining([expect.stringMatching(/seed 3 is left out.*not a bundle/)]),
    });
    const [a, b] = results.trials.map(({ perplexity }) => perplexity);
    expect(a).not.toBe(b);
    expect(results.rows[1].perplexity).toEqual({
      values: [a, b],
      mean: (a + b) / 2,
      deviation: expect.closeTo(Math.abs(a - b) / Math.SQRT2),
    });
    expect((await kept(trial('runs/tiny', 2))).corpus.hash).toBe(results.corpus.hash);

    const file = (name: string) => readFileSync(join(cwd, 'runs/tiny', name), 'utf8');
    expect(file('results.json')).toBe(stdout);
    expect(file('results.md')).toContain(`${((a + b) / 2).toFixed(1)} ±`);
    expect(file('report.html')).toMatch(/Over the seeds.*&#60;b&#62;tiny/s);
    expect(file('report.html')).not.toContain('<b>tiny');
  });

  describeRedis('on a queue', () => {
    let redis: Awaited<ReturnType<typeof startRedis>>;
    beforeAll(async () => void (redis = await startRedis()));
    afterAll(() => redis.stop());

    it("resumes a killed trial from its checkpoint, and ends with one machine's weights and scores", async () => {
      const worker = () => start(['worker', '--queue', redis.url, '--stall-seconds', '2']);
      const cache = join(env.TST_CACHE, 'judges');
      const args = sweep('--queue', redis.url, '--out', 'shared', '--cache', cache, '--json');
      cpSync(trial('runs/tiny', 1), trial('shared', 1), { recursive: true });
      const folder = trial('shared', 2);
      const [victim, first] = [worker(), start(args)];
      // The second validation comes after the first one's checkpoint.
      await victim.says(/(dev at step.*){2}/s);
      // The training process is killed too, as when a machine fails, so it saves nothing.
      const [, pid] = /\.tst-lock\.(\d+)/.exec(readdirSync(folder).join());
      victim.child.kill('SIGKILL');
      process.kill(Number(pid), 'SIGKILL');
      await first.stop('SIGKILL');
      expect((await kept(folder)).progress.fraction).toBeLessThan(1);

      // A worker that finds the trial held waits, and one that is stopped hands its job back.
      const release = await lockFolder(folder);
      const [leaver, second] = [worker(), start(args)];
      await leaver.says(/Waiting for another process/);
      expect(await leaver.stop()).toMatchObject({
        code: 0,
        stderr: expect.stringContaining('Handed back the training'),
      });
      await release();

      const heir = worker();
      const { code, stdout, stderr } = await second.finished;
      expect([code, stderr]).toEqual([0, expect.stringContaining('1 already done')]);
      expect(victim.output() + heir.output()).not.toContain('seed 1');
      expect(heir.output()).toMatch(/Resuming at [1-9]\d%/);
      expect((await kept(folder)).tensors).toEqual((await kept(trial('runs/tiny', 2))).tensors);
      expect(JSON.parse(stdout).rows).toEqual(results.rows);
    });
  });
});
