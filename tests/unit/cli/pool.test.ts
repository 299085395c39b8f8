import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, expect, it, vi } from 'vitest';
import { openPool } from '../../../cli/transfer/pool.js';
import { MAIN, tempFolder, tst } from '../../support/cli.js';
import { swapBundle } from '../../support/swap-bundle.js';

const model = tempFolder(swapBundle());
const job = { model, load: {}, options: { to: 'positive' } };
const lines = (from, count, word) => Array.from({ length: count }, (_, at) => `The ${from + at} pizza was ${word}.`);

afterEach(() => void vi.restoreAllMocks());

/** The real helper, which notes each call in a log and then does `onBatch`. */
function watchedHelper(onBatch = '') {
  const source = `
    import { appendFileSync } from 'node:fs';
    import '${new URL('transfer/helper.js', pathToFileURL(MAIN))}';
    process.prependListener('message', ({ texts }) => {
      appendFileSync(new URL('log', import.meta.url), process.pid + (texts ? ' batch\\n' : ' load\\n'));
      if (texts) { ${onBatch} }
    });`;
  const folder = tempFolder({ 'helper.mjs': source, log: '' });
  return { script: pathToFileURL(join(folder, 'helper.mjs')), log: () => readFileSync(join(folder, 'log'), 'utf8') };
}

/** Keeps batches waiting until the helper has been given one, and checks every result. */
async function keepBusy({ script, log }) {
  const pool = await openPool(job, 2, script);
  try {
    while (!log().includes('batch')) {
      const starts = [0, 300, 600, 900];
      const results = await Promise.all(starts.map((from) => pool.transfer(lines(from, 300, 'awful'))));
      expect(results.flat().map(({ text }) => text)).toEqual(lines(0, 1200, 'great'));
    }
  } finally {
    await pool.close();
  }
}

it('shares batches with another process, and ends it', async () => {
  const helper = watchedHelper();
  const warn = vi.spyOn(console, 'error');
  await keepBusy(helper);
  expect(warn).not.toHaveBeenCalled();
  expect(() => process.kill(parseInt(helper.log()), 0)).toThrow(/ESRCH/);
});

it('loses no batch when a process dies', async () => {
  const warn = vi.spyOn(console, 'error').mockImplementation(() => {});
  await keepBusy(watchedHelper("process.kill(process.pid, 'SIGKILL');"));
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/one process fewer.*SIGKILL/)]]);
});

it('writes the same lines in the same order with any number of processes', async () => {
  const input = `${lines(0, 8000, 'awful').join('\n')}\n`;
  const args = ['transfer', '--model', model, '--to', 'positive', '--processes', '3'];
  expect(await tst(args, { input })).toMatchObject({ code: 0, stderr: '', stdout: input.replaceAll('awful', 'great') });
});
