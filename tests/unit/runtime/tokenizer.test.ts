import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { splitSentences } from '../../../runtime/src/text/sentences.js';
import { tokenize, words } from '../../../runtime/src/text/tokenizer.js';
import { anyText } from '../../support/any-text.js';

const spaced = (text) => words(text).join(' ');

describe('tokenize', () => {
  it.each([
    [["won't", 'won’t', "wo n't", "won 't", "WON'T", "won ' t", 'won`t'], "wo n't"],
    [["can't", "ca n't", "can 't"], "ca n't"],
    [["It's", "it 's", 'it’s'], "it 's"],
    [["shouldn't've", "should n't 've"], "should n't 've"],
    [['cannot', 'can not'], 'can not'],
    [['gonna', 'gon na'], 'gonna'],
    [["y'all", "y 'all"], "y'all"],
    [["on't", "on 't"], "on 't"],
    [['$3.50', '$ _num_', '$1,000', '$١٢'], '$ _num_'],
    [['"so"', '“so”', "`` so ''", '«so»'], '" so "'],
    [['so...', 'so …', 'so . . .', 'so....'], 'so ...'],
    [['a—b', 'a -- b', 'a–b'], 'a -- b'],
    [['Zoë', 'Zoe\u0308', 'ZOË'], 'zoë'],
    [['at 9 p.m.', 'at _num_ p.m .'], 'at _num_ p.m .'],
    [['Good,cheap!!', 'good , cheap ! !'], 'good , cheap ! !'],
  ])('reads %j alike', (spellings, expected) => {
    for (const spelling of spellings) expect(spaced(spelling)).toBe(expected);
  });

  it.each([
    'https://example.com/a_(b)?c=d#e',
    'www.example.org',
    'example.com/menu',
    'first.last+tag@mail.example.co.uk',
    '@some_one',
    '#fail',
    '👨‍👩‍👧‍👦',
    '👍🏽',
    '🇫🇷',
    '1️⃣',
    'hole-in-the-wall',
    "o'clock",
    '6:30pm',
    'sh*t',
    '<unk>',
    '<eos>',
    'snake_case',
    'είναι',
    'हिन्दी',
  ])('keeps %s whole', (token) => {
    expect(words(`(see ${token}).`)).toEqual(['(', 'see', token, ')', '.']);
  });

  it('does not take a missing space for a link', () => {
    expect(spaced('good.it was')).toBe('good . it was');
  });

  it('cuts Chinese and Japanese into words, and leaves the Latin text in them alone', () => {
    expect(words('我喜欢example.com。')).toEqual(['我', '喜欢', 'example.com', '。']);
    expect(words('これはゲームです'.normalize('NFD'))).toEqual(['これ', 'は', 'ゲーム', 'です']);
    expect(words('Привет, мир!')).toEqual(['привет', ',', 'мир', '!']);
  });

  it('gives offsets into the input', () => {
    const text = '😀 I won’t.';
    expect(tokenize(text).map(({ start, end }) => text.slice(start, end))).toEqual(['😀', 'I', 'wo', 'n’t', '.']);
  });

  it('covers every visible character once, in order', () => {
    const property = fc.property(anyText, (text) => {
      let from = 0;
      for (const token of [...tokenize(text), { text: 'end', start: text.length, end: Infinity }]) {
        expect(token.start).toBeGreaterThanOrEqual(from);
        expect(token.end).toBeGreaterThan(token.start);
        expect(text.slice(from, token.start)).toMatch(/^[\s\p{Cc}\p{Cf}]*$/u);
        expect(token.text).toMatch(/^\S+$/);
        from = token.end;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  it.each(['a', 'a.', 'a-', "a's", 'a@', '1,', '好', '\u0301', '\u200d👩'])('takes a very long run of %j', (unit) => {
    const text = unit.repeat(30_000);
    expect(tokenize(text).at(-1).end).toBe(text.length);
  });
});

describe('splitSentences', () => {
  const split = (text, limit = 40) => {
    const tokens = tokenize(text);
    return splitSentences(text, tokens, limit).map(({ from, to }) =>
      text.slice(tokens[from].start, tokens[to - 1].end),
    );
  };

  it.each([
    [['It was bad.', 'Really?!', 'Yes.']],
    [['it was bad .', 'we left !']],
    [['Dr. Lee met J. Smith at 9 p.m. on Friday.', 'It cost $3.50.']],
    [['She said "Go away."', '"Why?" he asked.']],
    [['Well... maybe not...', 'No.']],
    [['It was (very bad.)', 'We left.']],
  ])('finds %j', (sentences) => {
    expect(split(sentences.join(' '))).toEqual(sentences);
  });

  it('ends at line breaks, and at full stops in unspaced scripts', () => {
    expect(split('one\r\ntwo\n\n很好。不好！')).toEqual(['one', 'two', '很好。', '不好！']);
  });

  it('cuts a long sentence between clauses, and not inside a contraction', () => {
    expect(split('we came in very late, but they did not seat us', 8)).toEqual([
      'we came in very late,',
      'but they did not seat us',
    ]);
    for (const piece of split("don't ".repeat(20), 5)) expect(piece).toMatch(/^don't( don't)*$/);
  });

  it('covers every token with spans within the limit', () => {
    const property = fc.property(anyText, fc.integer({ min: 1, max: 12 }), (text, limit) => {
      const tokens = tokenize(text);
      let next = 0;
      for (const { from, to } of splitSentences(text, tokens, limit)) {
        expect([from, to > from, to - from <= limit]).toEqual([next, true, true]);
        next = to;
      }
      expect(next).toBe(tokens.length);
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });
});
