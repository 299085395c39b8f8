// The tst command as a user installs it, outside the checkout and with no development tools beside it.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { tempFolder } from '../support/cli.js';
import { pack, project, ROOT, run } from '../support/packages.js';

/** A repository of the checkout's files as they stand, less what git ignores. */
async function gitUrl(): Promise<string> {
  const repository = tempFolder();
  await run(repository, 'git', 'init', '--quiet');
  const settings = ['user.name=tst', 'user.email=tst@example.com', 'commit.gpgsign=false', 'core.compression=0'];
  const git = [`--git-dir=${join(repository, '.git')}`, '--work-tree=.', ...settings.flatMap((each) => ['-c', each])];
  await run(ROOT, 'git', ...git, 'add', '--all');
  await run(ROOT, 'git', ...git, 'commit', '--quiet', '--no-verify', '--message', 'Snapshot');
  return `git+${pathToFileURL(repository)}`;
}

const reviews = (adjectives: string) =>
  'food room staff soup music view coffee service'
    .split(' ')
    .flatMap((noun) => adjectives.split(' ').flatMap((word) => [`The ${noun} was ${word}.`, `What ${word} ${noun}!`]))
    .join('\n');
const CORPUS = {
  'corpus/glad.txt': reviews('great lovely superb fine perfect nice'),
  'corpus/cross.txt': reviews('awful dreadful poor nasty horrid bad'),
};

// Both go into one project, as unpacking the same dependencies again would double the time.
let folder: string;

it.each([
  ['a tarball', async () => (await pack())[0], /^file:/],
  ['a git URL', gitUrl, /^git\+file:/],
])(
  'installs from %s, trains and transfers',
  async (_, locate, origin) => {
    if (folder) {
      // npm makes a command executable only when it makes the link, so that goes too.
      for (const name of ['node_modules/.bin/tst', 'node_modules/@tst', 'run', 'site'])
        rmSync(join(folder, name), { recursive: true, force: true });
      await run(folder, 'npm', 'install', await locate());
    } else folder = await project([await locate()], CORPUS);
    const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
    expect(packages['node_modules/@tst/cli'].resolved).toMatch(origin);
    const tst = (...args) => run(folder, join(folder, 'node_modules/.bin/tst'), ...args);
    expect(existsSync(join(folder, 'node_modules/typescript'))).toBe(false);

    await tst('train', 'corpus', '--out', 'run', '--steps', '10');
    const own = JSON.parse(
      await tst('transfer', 'Table 12 was awful.', '--model', 'run/model', '--to', 'glad', '--json'),
    );
    expect(own).toMatchObject({ text: expect.stringContaining('12'), confidence: expect.any(Number) });

    const shipped = await tst('transfer', "The pizza at Zoë's was awful!", '--model', 'sentiment', '--to', 'positive');
    expect(shipped).toMatch(/^The pizza at Zoë's (?!.*awful)/);

    await tst('playground', '--out', 'site');
    expect(
      ['worker.js', 'models/detox/manifest.json'].filter((name) => !existsSync(join(folder, 'site', name))),
    ).toEqual([]);
    // This reads the shipped checkpoint, as --init does.
    await tst('export', 'sentiment', '--out', 'run/shipped');
  },
  900_000,
);
