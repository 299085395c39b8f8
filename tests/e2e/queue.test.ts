import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { connect } from '../../cli/queue/redis.js';
import { tempFolder, tst, type Finished, type RunOptions } from '../support/cli.js';
import { under } from '../support/file-server.js';
import { startRedis } from '../support/redis-server.js';
import { describeRedis, startService, until, type Service } from '../support/services.js';
import { swapBundle } from '../support/swap-bundle.js';

// The model passes over the long word, which makes several shards out of few lines.
const lines = Array.from({ length: 1500 }, (_, n) => `Pizza ${n} was ${n % 3 ? 'awful' : 'great'}! ${'z'.repeat(250)}`);
const cwd = tempFolder({
  ...under('model', swapBundle()),
  'report.cjs': `process.on('exit', () => console.error('BullMQ:', Object.keys(require.cache).some((path) => /bullmq|ioredis/.test(path))))`,
  'in.txt': lines.join('\n'),
  'in.csv': 'id;text\r\n1;"It was bad; Zoë\r\nwas rude."\r\n2;\r\n',
});
const transfer = ['transfer', '--model', 'model', '--to', 'positive'];
const reportsBullMq = { NODE_OPTIONS: '--require ./report.cjs' };
const failure = (message: RegExp) => ({ code: 2, stderr: expect.stringMatching(message) });
const shardFolders = () => readdirSync(cwd).filter((name) => name.startsWith('tst-shards-'));

describeRedis('tst transfer --queue', () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  let alone: Finished;
  let expected: Buffer;
  const started: Service[] = [];
  const start = (args: string[], options: RunOptions = { cwd }) => {
    started.push(startService([...args, '--queue', redis.url], options));
    return started.at(-1);
  };
  const worker = () => start(['worker', '--stall-seconds', '2'], { cwd: tempFolder() });
  const rewrite = (output: string, ...more: string[]) =>
    start([...transfer, '--input', 'in.txt', '--output', output, ...more]);

  beforeAll(async () => {
    alone = await tst([...transfer, '--input', 'in.txt', '--output', 'alone.txt', '--processes', '1'], {
      cwd,
      env: reportsBullMq,
    });
    expected = readFileSync(join(cwd, 'alone.txt'));
    expect(expected.toString()).toBe(`${lines.join('\n').replaceAll('awful', 'great')}\n`);
  });
  beforeEach(async () => void (redis = await startRedis()));
  afterEach(async () => {
    await Promise.all(started.splice(0).map((service) => service.stop('SIGKILL')));
    await redis.stop();
  });

  it("gives a single process's bytes when one of two workers is killed in mid-job", async () => {
    const [victim, survivor] = [worker(), worker()];
    await Promise.all([victim, survivor].map(({ says }) => says(/Waiting for jobs/)));
    // The survivor is held, so that it cannot take every shard before the victim has one.
    survivor.child.kill('SIGSTOP');
    const command = rewrite('two.txt');
    const [, shard] = await victim.says(/Started the shard (\w+)/);
    const killed = await victim.stop('SIGKILL');
    survivor.child.kill('SIGCONT');
    expect(killed.stderr).not.toContain('Finished');

    expect(await command.finished).toMatchObject({ code: 0 });
    expect(readFileSync(join(cwd, 'two.txt')).equals(expected)).toBe(true);
    await survivor.says(new RegExp(`Finished the shard ${shard}`));
    expect(shardFolders()).toEqual([]);

    const table = await start([...transfer, '--input', 'in.csv']).finished;
    expect(table.stdout).toBe('id;text\r\n1;"It was excellent; Zoë\r\nwas kind."\r\n2;\r\n');
    expect(await survivor.stop()).toMatchObject({ code: 0 });
  });

  it('outlives a restart of Redis, gives up when it stays away, and goes on from the finished shards', async () => {
    const command = rewrite('again.txt', '--in-flight', '1');
    await command.says(/Waiting for a worker/);
    expect(await rewrite('again.txt').finished).toMatchObject(failure(/already running/));
    // The new server has none of the old one's jobs.
    await redis.stop();
    redis = await startRedis({ port: redis.port });
    const { redis: client } = await connect(redis.url);
    await until(() => client.llen('bull:tst:wait')).finally(() => client.disconnect());
    // The command is held, so that only this one shard gets done.
    command.child.kill('SIGSTOP');
    const late = worker();
    const [, shard] = await late.says(/Finished the shard (\w+)/);
    await redis.stop();
    command.child.kill('SIGCONT');
    expect(await command.finished).toMatchObject(failure(/no longer answers/));
    expect(existsSync(join(cwd, 'again.txt'))).toBe(false);
    await late.says(/Lost Redis/);

    redis = await startRedis({ port: redis.port });
    expect(await rewrite('again.txt').finished).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Resuming with \d+ shards? done/),
    });
    expect(readFileSync(join(cwd, 'again.txt')).equals(expected)).toBe(true);
    expect(late.output().split(`Started the shard ${shard}`)).toHaveLength(2);
    await redis.stop();
    expect(await late.stop()).toMatchObject({ code: 0 });
  });

  it("retries a job that fails, and then gives the worker's reason", async () => {
    const failing = start(['worker', '--device', 'cuda'], { cwd, env: { CUDA_VISIBLE_DEVICES: '' } });
    const { code, stdout, stderr } = await start([...transfer, '--input', 'in.csv', '--json']).finished;
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/error: On the worker .*cuda/s);
    expect(failing.output().match(/Started the shard/g).length).toBeGreaterThanOrEqual(3);
    expect(shardFolders()).toEqual([]);
  });

  it('says so when Redis is down, having loaded BullMQ only for a queue', async () => {
    await redis.stop();
    const down = await start([...transfer, '--input', 'in.txt'], { cwd, env: reportsBullMq }).finished;
    expect(down).toMatchObject(failure(/^error: Cannot reach Redis at .*ECONNREFUSED.*\nBullMQ: true\n$/));
    expect(alone.stderr).toContain('BullMQ: false');
  });

  it('tells a silent Redis from a locked one, and shows no password', async () => {
    redis.process.kill('SIGSTOP');
    await expect(connect(redis.url)).rejects.toThrow(/no answer/);
    await redis.stop();
    redis = await startRedis({ password: 'sesame' });
    await expect(connect(redis.url)).rejects.toThrow(/TST_REDIS_PASSWORD/);
    await expect(connect(redis.url.replace('//', '//:hunter2@'))).rejects.toThrow(`at ${redis.url} (WRONGPASS`);
    await expect(connect(`127.0.0.1:${redis.port}`)).rejects.toThrow(/takes the URL/);
    vi.stubEnv('TST_REDIS_PASSWORD', 'sesame');
    const { redis: client } = await connect(redis.url).finally(vi.unstubAllEnvs);
    expect(client.status).toBe('ready');
    client.disconnect();
  });
});
