import type { Table } from '../table.js';

/** Markup that is safe to put in a page as it is. */
export class Html {
  constructor(readonly markup: string) {}
}

type Part = Html | string | number | Part[];

function render(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (Array.isArray(part)) return part.map(render).join('');
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template that escapes every value which is not `Html` already. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(strings.reduce((done, text, index) => done + render(parts[index - 1]) + text));
}

export function htmlTable({ header, rows }: Table): Html {
  const figure = (cell: string): Html => {
    const [value, margin] = cell.split(' ±');
    return markup`<td>${value}${margin === undefined ? '' : markup` <small>±${margin}</small>`}</td>`;
  };
  return markup`<div class="scroll"><table class="figures">
<thead><tr>${header.map((title) => markup`<th scope="col">${title}</th>`)}</tr></thead>
<tbody>${rows.map(([name, ...cells]) => markup`<tr><th scope="row">${name}</th>${cells.map(figure)}</tr>\n`)}</tbody>
</table></div>`;
}
