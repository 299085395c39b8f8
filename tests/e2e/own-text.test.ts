import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readCheckpoint } from '../../train/checkpoint/checkpoint.js';
import { locateCheckpoint } from '../../train/checkpoint/locate.js';
import { tempFolder, tst } from '../support/cli.js';
import { asLines } from '../support/saved-as.js';
import { describeTensorflow } from '../support/tensorflow.js';

const TINY = [
  'model.embedding=16',
  'model.hidden=16',
  'training.batch=16',
  'training.warmUpRate=0.03',
  'training.warmUpShare=0.9',
]
  .concat(['classifier.embedding=8', 'classifier.filters=4', 'classifier.steps=60', 'validation.times=1'])
  .flatMap((setting) => ['--set', setting]);
const TAGGING_OFF = 'the part-of-speech task is off';

/** A sentence is a day, a thing and a verdict. The styles are named for their verdicts. */
function language(days: string, things: string, verdicts: string, say) {
  const sentences = (verdict) =>
    days.split(' ').flatMap((day) => things.split(' ').map((thing) => say(day, thing, verdict)));
  const [bad, good] = verdicts.split(' ');
  const rows = (extra = '') =>
    [bad, good].flatMap((verdict) => sentences(verdict).map((text) => `${text},${verdict}${extra}`));
  return { bad, good, sentences, rows };
}

const LANGUAGES = {
  French: language(
    'Hier Lundi Mardi Jeudi',
    'café thé gâteau pâté dîner rôti',
    'raté génial',
    (day, thing, verdict) => `${day} le ${thing} était ${verdict}.`,
  ),
  Russian: language(
    'Вчера Утром Днём Вечером',
    'суп чай хлеб обед ужин пирог',
    'ужасный отличный',
    (day, thing, verdict) => `${day} ${thing} был ${verdict}.`,
  ),
  Chinese: language(
    '昨天 今天 上午 晚上',
    '咖啡 米饭 服务 环境 蛋糕 面包',
    '糟糕 完美',
    (day, thing, verdict) => `${day}的${thing}非常${verdict}。`,
  ),
  Japanese: language(
    '昨日 今日 今朝 先週',
    '料理 寿司 コーヒー ケーキ 紅茶 サービス',
    '最悪 最高',
    (day, thing, verdict) => `${day}の${thing}は${verdict}です。`,
  ),
};

async function train(table: string[], args: string[], env = {}) {
  const cwd = tempFolder({ 'corpus.csv': asLines(table) });
  const result = await tst(['train', 'corpus.csv', '--out', 'run', '--threads', '1', ...TINY, ...args], { cwd, env });
  return { ...result, run: join(cwd, 'run') };
}

const rewrite = async (run, to, texts) =>
  (await tst(['transfer', '--model', run, '--to', to], { input: asLines(texts) })).stdout;

describe('training on other languages', () => {
  it.each(Object.entries(LANGUAGES))(
    'learns %s, without the part-of-speech task',
    async (_, { bad, good, sentences, rows }) => {
      const { code, stderr, run } = await train(['text,style', ...rows()], ['--steps', '70']);
      expect([code, stderr]).toEqual([0, expect.stringContaining(TAGGING_OFF)]);
      expect(stderr).toMatch(/^style +train +dev/);
      // Decomposed accents are the same words to the model, and come back as they were written.
      const inputs = sentences(bad)
        .slice(0, 3)
        .map((text) => text.normalize('NFD'));
      expect(await rewrite(run, good, inputs)).toBe(asLines(inputs).replaceAll(bad.normalize('NFD'), good));
    },
  );

  it("learns the user's own tags", async () => {
    const table = ['text,style,pos', ...LANGUAGES.Russian.rows(',ADV NOUN AUX ADJ PUNCT')];
    const { code, stderr, run } = await train(table, ['--steps', '40', '--tags-column', 'pos']);
    expect([code, stderr]).toEqual([0, expect.stringContaining('have their own tags')]);
    expect(stderr).not.toContain(TAGGING_OFF);
    // Five tags, and one for the end of a sentence.
    expect((await readCheckpoint(locateCheckpoint(run))).tensors['tags.bias'].dims).toEqual([6]);
    const log = readFileSync(join(run, 'log.jsonl'), 'utf8').trim().split('\n');
    const losses = log.flatMap((line) => JSON.parse(line).losses?.tags ?? []);
    expect(losses.at(-1)).toBeLessThan(losses[0] / 2);
  });

  it('takes constructor, __proto__ and <eos> for ordinary words and styles', async () => {
    const odd = language(
      '<eos> <unk> __proto__ now',
      'it this that you they he',
      'constructor prototype',
      (day, thing, verdict) => `${day} ${thing} was ${verdict} .`,
    );
    const { code, run } = await train(
      ['text,style', ...odd.rows()],
      ['--steps', '70', '--styles', 'constructor,prototype=__proto__'],
    );
    expect(code).toBe(0);
    expect(await rewrite(run, '__proto__', ['<eos> it was constructor .'])).toBe('<eos> it was prototype .\n');
  });
});

describe('asking for the tensorflow engine', () => {
  it('says how to set it up where it is not', async () => {
    const { code, stderr } = await train([], ['--engine', 'tensorflow'], { TST_TENSORFLOW_DIR: tempFolder() });
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/^error: .*not set up. Run tst doctor --setup-tensorflow.*\n$/),
    ]);
  });
});

describeTensorflow('tst train on the tensorflow engine', () => {
  it('needs no LD_PRELOAD, and exports a model', async () => {
    const table = ['text,style', ...LANGUAGES.French.rows()];
    const { code, stderr, stdout } = await train(table, ['--steps', '4', '--engine', 'tensorflow'], {
      LD_PRELOAD: undefined,
    });
    expect([code, stderr, stdout]).toEqual([0, expect.stringContaining('with the tensorflow engine'), 'run/model\n']);
  });
});
