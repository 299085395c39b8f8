import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { packagePath } from '../../../train/paths.js';
import { alternate, peer } from './contender.js';
import { median, peakMegabytes, printTable, shown } from './figures.js';
import { forPeer, type Setting } from './setting.js';

const REPORT_PEAK = `data:text/javascript,${encodeURIComponent(
  `import { existsSync, readFileSync } from 'node:fs'; process.on('exit', () => console.error((${peakMegabytes})()));`,
)}`;

/** Node with these arguments: the seconds until it prints, and its peak megabytes. */
async function node(...args: string[]): Promise<number[]> {
  // Given extra certificates, Node 20 parses all of its own before it runs any program.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const began = performance.now();
  const child = spawn(process.execPath, ['--import', REPORT_PEAK, ...args], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = once(child.stdout, 'data').then(() => (performance.now() - began) / 1000);
  const [report, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (code !== 0) throw new Error(report);
  return [await printed, Number(report.trim().split('\n').at(-1))];
}

export async function start({ bundles, texts, to, python, checkpoint, folder, rounds }: Setting): Promise<void> {
  const load = forPeer(join(folder, 'weights.safetensors'), checkpoint);
  const tasks = {
    'tst transfer': () =>
      node(packagePath('dist', 'cli', 'main.js'), 'transfer', '--model', bundles.int8, '--to', to, texts[0]),
    'Node alone': () => node('--print', '1'),
    ...(python && {
      async PyTorch() {
        const began = performance.now();
        const torch = peer(python, 1);
        await torch.call('load', { ...load, threads: 1 });
        await torch.call('singly', { texts: texts.slice(0, 1), target: checkpoint.styles.indexOf(to) });
        const figures = [(performance.now() - began) / 1000, await torch.call('megabytes')];
        await torch.stop();
        return figures;
      },
    }),
  };
  const results = await alternate(rounds, Object.values(tasks));
  const rows = Object.keys(tasks).map((name, at) => [
    name,
    shown(median(results[at].map(([seconds]) => seconds)), 2),
    shown(median(results[at].map(([, megabytes]) => megabytes))),
  ]);
  printTable('From starting a process to its first answer', ['', 'Seconds', 'Peak MB'], rows);
}
