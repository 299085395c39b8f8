import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { flatten, parseAssignment, readConfigFile, resolveConfig } from '../../../train/config/resolve.js';
import { methodNamed } from '../../../train/methods.js';
import { tempFolder } from '../../support/cli.js';
import { refused } from '../../support/corpora.js';

const SIZE = { sentences: 1000, styles: 2 };
const withSet = (...assignments) => resolveConfig({ overrides: new Map(assignments.map(parseAssignment)) }, SIZE);
const read = (content) => readConfigFile(join(tempFolder({ 'settings.json': content }), 'settings.json'));

describe('settings', () => {
  const presets = ['sast', 'cae'].flatMap((method) =>
    Object.keys(methodNamed(method).presets).map((preset) => [method, preset]),
  );

  it.each(presets)("of %s's preset %s are valid at any size, and can be read back", (method, preset) => {
    for (const sentences of [4, 4999, 123_457, 1e7]) {
      const config = resolveConfig({ method, preset, seed: 3 }, { sentences, styles: 2 });
      expect(resolveConfig({ overrides: flatten(JSON.parse(JSON.stringify(config))) }, SIZE)).toEqual(config);
    }
  });

  it('are those of section 4.2 in the preset paper', () => {
    const { model, training } = resolveConfig({ preset: 'paper' }, SIZE);
    expect(model).toMatchObject({ embedding: 128, hidden: 256, copy: false, syntax: true });
    expect(training).toMatchObject({
      batch: 2 * 32,
      steps: 80_000,
      warmUpShare: 0.25,
      mainRate: 1e-3,
      schedule: 'constant',
    });
  });

  it.each([
    ['training.batch=32', 32],
    ['training.mainRate=1e-4', 1e-4],
    ['training.schedule=constant', 'constant'],
    ['model.syntax=false', false],
    ['classifier.widths=2', [2]],
    ['classifier.widths=1,2', [1, 2]],
    ['classifier.widths=[1, 2]', [1, 2]],
    ['data.targets=neutral, formal', ['neutral', 'formal']],
    ['data.targets=1', ['1']],
    ['seed=9', 9],
  ])('take --set %s', (assignment, value) => {
    expect(flatten(withSet(assignment)).get(assignment.split('=')[0])).toEqual(value);
  });

  it.each([
    ['training.batch', /KEY=VALUE/],
    ['batch=32', /no setting "batch". Choose from: training\.batch\./],
    ['__proto__.x=1', /no setting/],
    ['model.constructor=1', /no setting/],
    ['training.batch=many', /training\.batch cannot be "many"/],
    ['training.batch=1', /training\.batch cannot be 1\. .*4/],
    ['training.schedule=cosine', /constant.*linear/],
    ['classifier.widths=1,x', /classifier\.widths cannot be/],
    ['seed=-1', /seed cannot be -1/],
    ['preset=constructor', /no preset "constructor". Choose from: fast/],
    ['method=gan', /no method "gan". Choose from: sast/],
  ])('refuse --set %s', (assignment, message) => refused((async () => withSet(assignment))(), message));
});

describe('a file of settings', () => {
  const json = '{\n  "training": { "batch": 32 },\n  "data.targets": ["café"]\n}';

  it.each([
    ['UTF-8', json],
    ['a byte order mark and CRLF', `\ufeff${json.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${json}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${json}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from(json, 'latin1')],
  ])('is read in %s', async (_, content) => {
    expect(Object.fromEntries(await read(content))).toEqual({ 'training.batch': 32, 'data.targets': ['café'] });
  });

  it('is refused with the line and the cause', async () => {
    await refused(read(json.replace('32 }', '32, }')), /settings\.json, line 2, is not JSON.*trailing commas/);
    await refused(read(''), /is not JSON/);
    await refused(read('[1]'), /must hold a JSON object/);
    await refused(readConfigFile(join(tempFolder(), 'absent.json')), /no such file/);
  });
});
