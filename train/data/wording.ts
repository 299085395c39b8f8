import type { Dropped } from './corpus.js';

export const figure = (value: number): string => value.toLocaleString('en-US');

export const counted = (count: number, noun: string): string => `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** A user's text in a message: short, and with no control characters for the terminal to act on. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text).replace(/\p{Cc}/gu, '?');
}

export function listed(items: readonly string[], most = 12): string {
  const shown = items.slice(0, most).map(quoted).join(', ');
  return items.length > most ? `${shown} and ${figure(items.length - most)} more` : shown;
}

export const place = (file: string, line: number): string => `${file}, line ${line}`;

export function describeDrop({ reason, count, first }: Dropped): string {
  return `Dropped ${figure(count)}: ${reason}${first ? ` (${count > 1 ? 'first at ' : ''}${first})` : ''}.`;
}
