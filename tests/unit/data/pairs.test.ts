import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readPairs } from '../../../train/data/pairs.js';
import { tempFolder } from '../../support/cli.js';
import { refused } from '../../support/corpora.js';
import { SAVED_AS } from '../../support/saved-as.js';

const read = (content) => readPairs(join(tempFolder({ 'pairs.csv': content }), 'pairs.csv'), ['kind', 'rude', 'terse']);

describe('aligned pairs', () => {
  it.each(Object.entries(SAVED_AS))('go from the first style column to each later one, with %s', async (_, save) => {
    const table = 'Our edits\nid;Rude;kind;terse\n1;Go  away;Après vous;Bye\n\n2;No;;Nope\n3;;Hello;\n';
    expect(await read(save(table))).toEqual([
      { from: 1, to: 0, source: 'Go away', target: 'Après vous' },
      { from: 1, to: 2, source: 'Go away', target: 'Bye' },
      { from: 1, to: 2, source: 'No', target: 'Nope' },
    ]);
  });

  it('are read from JSON Lines', async () => {
    expect(await read('{"kind":"Hi","rude":"What"}\n')).toEqual([{ from: 0, to: 1, source: 'Hi', target: 'What' }]);
  });

  it('need two styles for columns, and a whole row', async () => {
    await refused(read('source,target\na,b\n'), /has the columns "source", "target". Name two of them/);
    await refused(read('kind,rude\na,\n'), /no row with both/);
  });
});
