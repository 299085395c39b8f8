import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { align } from '../../../runtime/src/text/align.js';
import { applyEdits, toEdits } from '../../../runtime/src/text/edits.js';
import { mend } from '../../../runtime/src/text/grammar.js';
import { HARD, indexTerms, SOFT } from '../../../runtime/src/text/locks.js';
import { readPieces } from '../../../runtime/src/text/piece.js';
import { words } from '../../../runtime/src/text/tokenizer.js';
import { Vocabulary } from '../../../runtime/src/text/vocabulary.js';
import { anyText } from '../../support/any-text.js';

const vocabulary = new Vocabulary(
  `the food was is bad good great awful excellent honest useful a an not very really i it we they you he this at and wo
   ca ai do will can n't 's 'm 're 'll go back like love hate damn place pizza cold mike best buy for stars so highly
   recommend slow fast _num_ 2nd <unk> $ % . , ! ? " ( ) / ... 很 好 差 菜 。 еда плохая вкусная`.split(/\s+/),
);

/** The edits when the model answers `output`, which is written as tokens. */
function editsFor(text, output, { keep = [], origins = undefined, held = SOFT } = {}) {
  const [piece] = readPieces(text, vocabulary, 40, indexTerms(keep));
  const hypothesis = { tokens: vocabulary.encode(output.split(' ')), origins, score: 0 };
  return toEdits(piece, mend(piece, align(piece, hypothesis, vocabulary, held), true));
}
const rewrite = (text, output, options?) => applyEdits(text, editsFor(text, output, options));
const table = (name, rows) =>
  it.each(rows)(`${name}: %s -> %s`, (text, output, expected) => expect(rewrite(text, output)).toBe(expected));

describe('edits', () => {
  it('covers only the words that change', () => {
    expect(editsFor("The pizza at Zoë's was awful!", "the pizza at UNK 's was great !")).toEqual([
      { start: 23, end: 28, text: 'great' },
    ]);
    expect(editsFor('It was not good.', 'it was good .')).toEqual([{ start: 7, end: 11, text: '' }]);
    expect(editsFor('It was good.', 'it was not good .')).toEqual([{ start: 7, end: 7, text: 'not ' }]);
    expect(editsFor('  It  WAS\tgood …', 'it was good ...')).toEqual([]);
  });

  table('case', [
    ['Awful food.', 'great food .', 'Great food.'],
    ['The food was AWFUL.', 'the food was very good .', 'The food was VERY GOOD.'],
    ['I LIKE IT', "i do n't like it", "I DON'T LIKE IT"],
    ['I Hate This Place', 'i love this place', 'I Love This Place'],
    ['Not good.', 'good .', 'Good.'],
    ['Highly recommend!', 'i do not recommend !', 'I do not recommend!'],
    ['Good food.', 'not good food .', 'Not good food.'],
    ['So we like it.', 'so i like it .', 'So I like it.'],
    ['we like it', 'i like it', 'i like it'],
    ['Еда плохая.', 'еда вкусная .', 'Еда вкусная.'],
  ]);

  table('spacing', [
    ['It was  bad,slow/cold.', 'it was good , fast / great .', 'It was  good,fast/great.'],
    ['It was "bad" (very bad).', 'it was " good " ( good ) .', 'It was "good" (good).'],
    ['It was good damn.', 'it was good .', 'It was good.'],
    ['It was good.', 'it was good , really good !', 'It was good, really good!'],
    ['it was good .', 'it was good , really good !', 'it was good , really good !'],
    ['Damn, this is good.', ', this is good .', 'This is good.'],
    ['This is good, damn.', 'this is good , .', 'This is good.'],
    ['It was bad.', 'it was good', 'It was good.'],
    ['菜很差。', '菜 很 好 。', '菜很好。'],
    ['菜 很 差 。', '菜 很 好 。', '菜 很 好 。'],
  ]);

  table('contractions', [
    ["I won't go back.", 'i wo go back .', 'I will go back.'],
    ["I won't go back.", 'i will go back .', 'I will go back.'],
    ["I won't go back.", 'i really go back .', 'I will really go back.'],
    ['Will not go back.', 'go back .', 'Will go back.'],
    ["i won 't go back .", 'i wo go back .', 'i will go back .'],
    ["Can't go back.", 'ca go back .', 'Can go back.'],
    ["I ain't good.", 'i ai good .', 'I am good.'],
    ['I will go back.', "i wo n't go back .", "I won't go back."],
    ['I will go back.', "i will n't go back .", "I won't go back."],
    ['I can go back.', "i ca n't go back .", "I can't go back."],
    ['i will go back .', "i wo n't go back .", "i wo n't go back ."],
    ["it's bad , i do like it .", "it 's bad , i do n't like it .", "it's bad , i don't like it ."],
    ["i don 't go , it is bad .", "i do n't go , it is n't bad .", "i don 't go , it isn 't bad ."],
    ["i don 't go .", "i ca n't go .", "i can 't go ."],
    ['It’s bad, I do go.', "it 's bad , i do n't go .", 'It’s bad, I don’t go.'],
    ["I don't like it.", "i do really n't like it .", 'I do really not like it.'],
    ["I don't like it.", "i n't like it .", 'I not like it.'],
    ["I'm good.", "he 'm good .", 'He am good.'],
    ["It's bad.", "the food 's good .", 'The food is good.'],
    ["I'll go back.", "we 'll go back .", "We'll go back."],
    ['I cannot go.', 'i can go .', 'I can go.'],
    ['I cannot go.', 'i can really not go .', 'I can really not go.'],
  ]);

  table('articles', [
    ['An awful place.', 'an great place .', 'A great place.'],
    ['It is a bad place.', 'it is a excellent place .', 'It is an excellent place.'],
    ['It is a damn honest place.', 'it is a honest place .', 'It is an honest place.'],
    ['It is an awful place.', 'it is an useful place .', 'It is a useful place.'],
    ['a awful place is bad', 'a awful place is good', 'a awful place is good'],
  ]);

  table('what must survive', [
    ['The gnocchi was bad.', 'the food was good .', 'The gnocchi was good.'],
    ['awful gnocchi', 'very good food', 'very good gnocchi'],
    ['awful gnocchi', 'great', 'great gnocchi'],
    ['We hate Best Buy.', 'we love it .', 'We love Best Buy.'],
    ['We hate Best Buy.', 'we love best damn buy .', 'We love Best Buy.'],
    ['It was bad for Mike.', 'mike it was good for .', 'It was good for Mike.'],
    ['Bad food for $12.50 😡.', 'good food .', 'Good food $12.50 😡.'],
    ['It is bad https://example.com/A', 'it is good', 'It is good https://example.com/A'],
    ['It was bad, {name}!', 'it was good !', 'It was good {name}!'],
    ['It was bad.', 'it was UNK good _num_ 2nd <unk> stars .', 'It was good stars.'],
    ['The pizza was bad.', 'the UNK was good .', 'The pizza was good.'],
    ['The <unk> was bad _num_', 'the was good', 'The <unk> was good _num_'],
  ]);

  table('markup', [
    ['<p>The food was <b>awful</b>.</p>', 'the food was great .', '<p>The food was <b>great</b>.</p>'],
    ['<a class="bad" href=/bad>bad food</a>', 'good food', '<a class="bad" href=/bad>good food</a>'],
    ['It was <i>good</i>.', 'it was not good .', 'It was <i>not good</i>.'],
    ['It was <i>not</i> good.', 'it was good .', 'It was <i></i>good.'],
    ['I don&#39;t like it &amp; go &copy;', 'i love it', 'I love it &amp; &copy;'],
    ['**Awful** food.', 'great food .', '**Great** food.'],
    ['It was very **bad**.', 'it was great .', 'It was **great**.'],
    ['It was _not_ good.', 'it was good .', 'It was good.'],
    ['It was **cold bad** pizza.', 'it was cold pizza .', 'It was **cold** pizza.'],
    ['- bad food 😡', 'really good food , good', '- really good food, good 😡'],
    [
      '```\nbad\n```\n<script>bad</script><!-- bad -->bad',
      'good',
      '```\nbad\n```\n<script>bad</script><!-- bad -->good',
    ],
    ['<code>bad</code> was <x-y a="bad">bad', 'was good', '<code>bad</code> was <x-y a="bad">good'],
  ]);

  table('typing', [
    ['Bad food in src/bad/a.ts', 'good food UNK', 'Good food in src/bad/a.ts'],
    ['It was bad, very bad :(', 'it was good , UNK (', 'It was good, :('],
    ['It was cold/bad and slow.', 'it was great / and fast .', 'It was great and fast.'],
    ['It was baaaad.', 'it was good .', 'It was good.'],
    ['It was bad.We go.', 'it was good .', 'It was good.We go.'],
    ['2 stars. Bad.', 'great _num_ stars .', 'Great 2 stars. Bad.'],
    ['Good Mike Pizza is good.', 'bad mike pizza is bad .', 'Good Mike Pizza is bad.'],
  ]);

  it('keeps the terms of `keep`, whatever their case, and lets no word into a phrase', () => {
    expect(rewrite('The COLD pizza was bad.', 'the great pizza was good .', { keep: ['cold'] })).toBe(
      'The COLD pizza was good.',
    );
    expect(rewrite('bad cold pizza', 'good cold fast pizza', { keep: ['Cold Pizza'] })).toBe('good cold pizza');
    expect(rewrite('菜很差。', '菜 很 好 。', { keep: ['很差'] })).toBe('菜很差。');
  });

  it('lets a rare word or a stray capital go when asked, but never a name', () => {
    expect(rewrite('It was atrocious.', 'it was great .', { held: HARD })).toBe('It was great.');
    expect(rewrite('It was Awful.', 'it was great .', { held: HARD })).toBe('It was Great.');
    expect(rewrite('It was Zoë.', 'it was great .', { held: HARD })).toBe('It was Zoë.');
  });

  it('follows `origins` where the tokens alone are ambiguous', () => {
    const options = (origins) => ({ origins, held: HARD });
    expect(rewrite('a foo bar', 'a UNK', options([0, 2]))).toBe('a bar');
    expect(rewrite('a foo bar', 'a UNK', options([0, 1]))).toBe('a foo');
  });

  it('gives sound edits whatever the text and whatever the model writes', () => {
    const output = fc.array(fc.nat(vocabulary.size + 2), { maxLength: 14 });
    const numbers = (text) => text.match(/\p{N}/gu)?.join('');
    const property = fc.property(anyText, fc.infiniteStream(output), (text, outputs) => {
      const pieces = readPieces(text, vocabulary, 12, indexTerms([]));
      const edits = pieces.flatMap((piece) => {
        const hypothesis = { tokens: outputs.next().value, score: 0 };
        const mended = mend(piece, align(piece, hypothesis, vocabulary, SOFT), true);
        const kept = mended.map(({ origin }) => origin);
        piece.locks.forEach((lock, at) => lock >= HARD && expect(kept).toContain(at));
        return mended.length > 0 ? toEdits(piece, mended) : [];
      });
      edits.forEach(({ start, end }, at) => {
        expect(start).toBeGreaterThanOrEqual(edits[at - 1]?.end ?? 0);
        expect(end >= start && end <= text.length).toBe(true);
      });
      const result = applyEdits(text, edits);
      for (const literal of ['<unk>', '_num_', '\n', '😀', '<b>', '</b>', '<p>', 'https://example.com/a']) {
        expect(result.split(literal).length, literal).toBe(text.split(literal).length);
      }
      expect(numbers(result)).toBe(numbers(text));
    });
    fc.assert(property, { seed: 3, numRuns: 1500 });
  });

  it('reads back as the words that were meant', () => {
    const plain = "the food was bad good not i it do wo ca n't 's 'll a an excellent , !".split(' ');
    const sentence = fc.array(fc.constantFrom(...plain), { minLength: 1, maxLength: 8 });
    const sources = fc.constantFrom("I won't go, it's bad.", "i ca n't go , it 's bad .", "I don 't like a bad place");
    const property = fc.property(sources, sentence, (text, output) => {
      const [piece] = readPieces(text, vocabulary, 40, indexTerms([]));
      const mended = mend(piece, align(piece, { tokens: vocabulary.encode(output), score: 0 }, vocabulary, SOFT), true);
      fc.pre(mended.length > 0);
      const read = words(applyEdits(text, toEdits(piece, mended)));
      expect(read).toEqual(mended.map((word) => word.text));
      read.forEach((word, at) => ['wo', 'ca'].includes(word) && expect(read[at + 1]).toBe("n't"));
    });
    fc.assert(property, { seed: 4, numRuns: 1500 });
  });
});
