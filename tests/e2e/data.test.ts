import { readdirSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CATALOGUE } from '../../train/data/fetch/catalogue.js';
import { tempFolder, tst } from '../support/cli.js';
import { serveFiles } from '../support/file-server.js';
import { asLines, SAVED_AS } from '../support/saved-as.js';

describe('tst data check', () => {
  const rows = [...'abcdefghijklmnopqrst'].flatMap((table) => [`Fade à ${table};1`, `Génial à ${table};5`]);
  const cwd = tempFolder({ 'avis.csv': SAVED_AS['Windows-1252'](asLines(['Avis;Note', ...rows, ';5'])) });
  const check = (...args) => tst(['data', 'check', ...args], { cwd });
  const columns = ['--text-column', 'avis', '--style-column', '2', '--styles', '1=bad,5=good'];

  it('reports on standard output and warns on standard error', async () => {
    const { code, stdout, stderr } = await check('avis.csv', ...columns);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^good +18 +1 +1 .* génial$/m);
    expect(stdout).toContain('Dropped 1: no text (avis.csv, line 42).');
    expect(stderr).toMatch(/^warning: bad has only 18 training texts/);
  });

  it('reports as JSON', async () => {
    const { styles } = JSON.parse((await check('avis.csv', '--json', ...columns)).stdout);
    expect(styles).toMatchObject([{ name: 'bad', train: 18, markers: ['fade'] }, { name: 'good' }]);
  });

  it.each([
    [['nowhere'], /^error: There is no corpus at nowhere.*\n$/],
    [['avis.csv'], /^error: avis.csv, line 1: there is no text column.*--text-column.\n$/],
    [['avis.csv', '--encoding', 'runes'], /^error: There is no encoding "runes".*\n$/],
  ])('gives one message and exit code 2 for %j', async (args, message) => {
    expect(await check(...args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  });
});

describe('tst data fetch', () => {
  it.each(Object.keys(CATALOGUE))('shows the terms of %s, and keeps no file but the pinned one', async (name) => {
    const [{ path, blob }] = CATALOGUE[name].downloads;
    const server = await serveFiles({ [`/${path}`]: '<html>Sign in</html>' });
    onTestFinished(async () => void (await server.close()));
    const cwd = tempFolder();
    const { code, stderr } = await tst(['data', 'fetch', name, '--mirror', server.url], { cwd });
    expect([code, server.requests, readdirSync(cwd)]).toEqual([2, [`/${path}`], []]);
    expect(stderr).toContain(CATALOGUE[name].terms[0]);
    expect(stderr).toMatch(new RegExp(`is not the pinned file.*not ${blob}`));
  });
});
