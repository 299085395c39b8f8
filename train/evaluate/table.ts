/** A table of plain text. The first column names the rows, and the rest hold figures. */
export interface Table {
  header: string[];
  rows: string[][];
}

function aligned(lines: string[][]): string[][] {
  const widths = lines[0].map((_, column) => Math.max(3, ...lines.map((cells) => cells[column].length)));
  return lines.map((cells) =>
    cells.map((cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]))),
  );
}

export function terminalTable({ header, rows }: Table): string {
  const [head, ...body] = aligned([header, ...rows]);
  const rule = head.map((cell) => '─'.repeat(cell.length));
  return [head, rule, ...body].map((cells) => cells.join('  ').trimEnd()).join('\n');
}

export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>|&]/g, '\\$&');
}

export function markdownTable({ header, rows }: Table): string {
  const [head, ...body] = aligned([header, ...rows].map((cells) => cells.map(escapeMarkdown)));
  const rule = head.map((cell, column) => '-'.repeat(cell.length - 1) + (column === 0 ? '-' : ':'));
  return [head, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
