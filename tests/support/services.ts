// Commands that keep running, and the Redis that some of them need.
import { spawnSync } from 'node:child_process';
import { describe, expect, it, vi } from 'vitest';
import { startTst, type RunOptions } from './cli.js';

/** Waits until the condition holds. */
export const until = (holds: () => unknown) => vi.waitUntil(holds, { timeout: 120_000, interval: 10 });

/** Starts the command. `says` waits for a match in its output so far, and gives it. */
export function startService(args: string[], options?: RunOptions) {
  const { child, finished } = startTst(args, options);
  let [output, ended] = ['', false];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  void finished.then(() => (ended = true));
  return {
    child,
    finished,
    output: () => output,
    async says(pattern: RegExp) {
      await until(() => ended || pattern.test(output));
      expect(output).toMatch(pattern);
      return pattern.exec(output);
    },
    stop: (signal: NodeJS.Signals = 'SIGTERM') => (child.kill(signal), finished),
  };
}

export type Service = ReturnType<typeof startService>;

/** A suite that needs redis-server. With none, it is skipped with a message, but fails under CI or TST_REQUIRE. */
export function describeRedis(name: string, suite: () => void): void {
  const absent = 'redis-server was not found. Install Redis.';
  describe(name, () => {
    if (spawnSync('redis-server', ['--version']).status === 0) return suite();
    it('needs Redis', (context) => {
      if (process.env.CI || process.env.TST_REQUIRE) throw new Error(absent);
      console.warn(`Skipping "${name}". ${absent}`);
      context.skip(absent);
    });
  });
}
