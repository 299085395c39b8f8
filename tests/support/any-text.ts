import fc from 'fast-check';

const PARTS = [
  ..."the The food was WAS bad Awful good a an not I it won't can’t wo n't 't 's cannot gon na Zoë Mike zorblax".split(
    ' ',
  ),
  ...'12 3.50 $ % _num_ <unk> <eos> constructor __proto__ https://example.com/a me@example.org @you {name}'.split(' '),
  ...'. , ! ? ... " “ ” ( ) - -- / * ` 😀 👨‍👩‍👧 🇫🇷 привет 很好 。 İ ß'.split(' '),
  ...'<b> </b> <p> <br/> **bad** _awful_ *the food* &amp; :) a/b.txt baaad'.split(' '),
  ...['\u0301', '\u200b', '\u00ad', '\ud83d', '\0'],
];
const GAPS = [' ', ' ', ' ', ' ', ' ', '', '  ', '\n', '\r\n', '\t', '\u00a0'];

/** Strings of any code points, and strings of the words and marks that the text layer treats specially. */
export const anyText = fc.oneof(
  { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
  { weight: 1, arbitrary: fc.string() },
  {
    weight: 6,
    arbitrary: fc
      .array(fc.tuple(fc.constantFrom(...PARTS), fc.constantFrom(...GAPS)), { maxLength: 30, size: 'max' })
      .map((parts) => parts.flat().join('')),
  },
);
