export const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;

/** Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Fills a group with radio buttons. Each one's value is its index. */
export function offer(name: string, labels: readonly string[], chosen = 0): void {
  const buttons = labels.map((label, index) =>
    element(
      'label',
      {},
      element('input', { type: 'radio', name, value: String(index), checked: index === chosen }),
      element('span', {}, label),
    ),
  );
  byId(`${name}-choices`).replaceChildren(...buttons);
}
