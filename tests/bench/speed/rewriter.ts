// A contender that rewrites texts as tst transfer does.
import { pathToFileURL } from 'node:url';
import { openPool } from '../../../cli/transfer/pool.js';
import { pump } from '../../../cli/transfer/pump.js';
import type { Transferrer } from '../../../cli/transfer/transferrer.js';
import { packagePath } from '../../../train/paths.js';
import { answer } from './contender.js';
import { peakMegabytes, timed } from './figures.js';

/** About as many Yelp sentences as one read of a file gives. */
const BATCH = 1250;

let transferrer: Transferrer;

async function* batches(texts: string[]) {
  for (let at = 0; at < texts.length; at += BATCH) {
    yield { texts: texts.slice(at, at + BATCH), format: (results) => results.map(({ text }) => text).join('\n') };
  }
}

await answer({
  async load({ model, to, threads, processes }) {
    const helper = pathToFileURL(packagePath('dist', 'cli', 'transfer', 'helper.js'));
    transferrer = await openPool({ model, load: { device: 'cpu', threads }, options: { to } }, processes, helper);
  },
  bulk: ({ texts }) => timed(() => pump(batches(texts), transferrer, async () => {})),
  async singly({ texts }) {
    const seconds = [];
    for (const text of texts) seconds.push(await timed(() => transferrer.transfer([text])));
    return seconds;
  },
  megabytes: () => peakMegabytes(),
});
await transferrer.close();
