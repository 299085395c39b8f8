import { describe, expect, it } from 'vitest';
import { Retriever } from '../../../train/baselines/retriever.js';
import { TemplateMethod } from '../../../train/baselines/template.js';

const repeat = (lines) => Array.from({ length: 10 }, () => lines).flat();
const corpus = {
  styles: ['negative', 'positive'],
  texts: {
    train: [
      repeat([
        'the soup was cold .',
        'the staff was rude .',
        'the soup was bland and the staff slow .',
        'good is not for us .',
      ]),
      repeat([
        'the soup was very tasty .',
        'the staff was kind .',
        'the soup was hot and the staff quick .',
        'not for us is good .',
      ]),
    ],
  },
};

describe('the template method', () => {
  const method = new TemplateMethod(corpus, { threshold: 5 });
  const [praise, blame] = [method.direction(0, 1), method.direction(1, 0)];

  it('takes its markers from the sentence with the nearest content', () => {
    expect(praise('the staff was cold .')).toBe('the staff was kind .');
    expect(praise('the soup was rude .')).toBe('the soup was very tasty .');
    expect(blame('the soup was very tasty .')).toBe('the soup was cold .');
  });

  it('fills several gaps in order', () => {
    expect(praise('the soup was cold and the staff rude .')).toBe('the soup was hot and the staff quick .');
  });

  it('finds a marker in a phrase whose words mark nothing', () => {
    expect(praise('good is')).not.toContain('good is');
    expect(praise('is good')).toBe('is good');
  });

  it("keeps the user's text around the markers", () => {
    expect(praise("The  staff at Zoë's was rude!  The soup was cold 😀 ($12)")).toBe(
      "The  staff at Zoë's was kind!  The soup was very tasty 😀 ($12)",
    );
    for (const text of ['', 'The soup.', '你好']) expect(praise(text)).toBe(text);
  });

  it('marks nothing that is rarer than the threshold asks', () => {
    expect(new TemplateMethod(corpus, { threshold: 50 }).direction(0, 1)('the soup was cold .')).toBe(
      'the soup was cold .',
    );
  });
});

describe('the retriever', () => {
  const retriever = new Retriever([[0, 1, 2], [0, 1], [0, 3], [0, 1], [0]], 5);

  it('prefers a rare word to a common one, and the shorter sentence', () => {
    expect([[1, 3], [0, 1], [2], [1]].map((query) => retriever.nearest(query))).toEqual([2, 1, 0, 1]);
  });

  it('falls back on the emptiest sentence', () => {
    expect([retriever.nearest([4]), retriever.nearest([]), new Retriever([], 5).nearest([1])]).toEqual([4, 4, -1]);
  });
});
