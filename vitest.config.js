import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** The slowest files start first, so that no worker is left alone with one at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => [/package-|parity/, /e2e/, /./].findIndex((kind) => kind.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: 'tests/support/tensorflow-preload.ts',
    // onnxruntime-node is not safe in worker threads.
    pool: 'forks',
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    testTimeout: 240_000,
    hookTimeout: 300_000,
  },
});
