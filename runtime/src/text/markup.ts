import type { Edit } from './edits.js';

const anyOf = (names: string): string => names.replaceAll(' ', '|');
const INLINE = anyOf('a abbr b cite em font i img mark q s small span strong sub sup u');
const BLOCK = anyOf(
  'article blockquote body br button dd div dl dt footer h[1-6] header hr html label li ol option p section table tbody td th thead title tr ul',
);
const ATTRIBUTES = String.raw`(?:\s+[\w:-]{1,64}(?:=(?:"[^"<]{0,4096}"|'[^'<]{0,4096}'|[^\s<>"']{1,512}))?){0,32}\s?/?>`;
const ENTITIES = new Map(
  Object.entries({ amp: '&', nbsp: ' ', quot: '"', apos: "'", rsquo: '’', '#39': "'", '#x27': "'" }),
);

const MARKUP = new RegExp(
  [
    String.raw`(?<code><(?<element>script|style|pre)${ATTRIBUTES}|<!--|^\x60{3}(?!.*\x60))`,
    `(?<block></?(?:${BLOCK})${ATTRIBUTES})`,
    `</?(?:${INLINE})${ATTRIBUTES}`,
    `&(?<entity>${[...ENTITIES.keys()].join('|')});`,
    String.raw`(?<![\p{L}\p{N}*_])(?!_num_)(?<emphasis>\*{1,3}|_)(?<stressed>\p{L}[^\n*_<&]{0,200})(?<!\s)\k<emphasis>(?![\p{L}\p{N}*_])`,
  ].join('|'),
  'gimu',
);

/** Markup that the model does not see: an inline tag, or one side of Markdown's emphasis. */
interface Mark {
  readonly text: string;
  readonly closes: boolean;
}

/** A text as it reads without its HTML and Markdown, and the way back to the text as it was typed. */
export class PlainText {
  readonly text: string = '';
  /** Where each character of `text` starts and ends in the input. Both are empty for a text with no markup. */
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  /** The marks that stand before each character. */
  private readonly marks = new Map<number, Mark[]>();

  constructor(input: string) {
    let [text, from] = ['', 0];
    const put = (character: string, end: number): void => {
      text += character;
      this.starts.push(from);
      this.ends.push((from = end));
    };
    const copy = (end: number): void => {
      while (from < end) put(input[from], from + 1);
    };
    const hide = (mark: string, closes: boolean): void => {
      if (!this.marks.has(text.length)) this.marks.set(text.length, []);
      this.marks.get(text.length)!.push({ text: mark, closes });
      from += mark.length;
    };

    for (const { 0: found, index, groups } of /[<&*_`]/.test(input) ? input.matchAll(MARKUP) : []) {
      if (index < from) continue;
      const { code, element, block, entity, emphasis, stressed } = groups!;
      const end = index + found.length;
      copy(index);
      // Code and block tags read as a line break, which no edit crosses.
      if (code) {
        const close = new RegExp(element ? `</${element}>|$` : code === '<!--' ? '-->|$' : '```|$', 'gi');
        close.lastIndex = end;
        close.test(input);
        put('\n', close.lastIndex);
      } else if (block) put('\n', end);
      else if (entity) put(ENTITIES.get(entity.toLowerCase()) ?? '&', end);
      else if (emphasis) {
        hide(emphasis, false);
        copy(from + stressed.length);
        hide(emphasis, true);
      } else hide(found, found[1] === '/');
    }
    if (from > 0) copy(input.length);
    this.text = from > 0 ? text : input;
  }

  /** The place in the input of the characters from `start` to `end`, without the marks round them. */
  locate(start: number, end: number): { start: number; end: number } {
    return this.starts.length === 0 ? { start, end } : { start: this.starts[start], end: this.ends[end - 1] };
  }

  /** An edit of `text` as an edit of the input. Marks inside it stay, round the new words. */
  restore({ start, end, text }: Edit, opensSentence: boolean): Edit {
    if (this.starts.length === 0) return { start, end, text };
    if (start === end) {
      const at = opensSentence || text.endsWith(' ') ? this.starts[start] : this.ends[start - 1];
      return { start: at, end: at, text };
    }
    const marksAt = (at: number): Mark[] => this.marks.get(at) ?? [];
    // Emphasis cannot end in a space, so its last word takes the space before it along.
    if (text === '' && !opensSentence && marksAt(end - 1).length > 0 && marksAt(start).length === 0) {
      if (this.text[start - 1] === ' ' && this.text[end - 1] === ' ') [start, end] = [start - 1, end - 1];
    }
    const place = this.locate(start, end);
    const inner = Array.from({ length: end - start - 1 }, (_, at) => marksAt(start + 1 + at)).flat();
    const [before, after] = [marksAt(start).at(-1), marksAt(end).at(0)];
    const all = [before, ...inner, after].filter((mark) => mark !== undefined);
    // Emphasis goes with the last of its words.
    if (text === '' && all.length === 2 && !all[0].closes && all[0].text === all[1].text && all[1].closes) {
      return { start: place.start - (before?.text.length ?? 0), end: place.end + (after?.text.length ?? 0), text };
    }
    const parts = inner.map((mark) => mark.text);
    const closer = inner.findIndex(({ closes }) => closes);
    parts.splice(closer < 0 ? parts.length : closer, 0, text);
    return { ...place, text: parts.join('') };
  }
}
