import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';

/** The ways that a text file gets saved, none of which changes what it says. The text must fit Windows-1252. */
export const SAVED_AS: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a mark': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': (text) => iconv.encode(`\ufeff${text}`, 'utf-16le'),
  'UTF-16BE': (text) => iconv.encode(`\ufeff${text}`, 'utf-16be'),
  'UTF-16 without a mark': (text) => iconv.encode(text, 'utf-16le'),
  'UTF-32': (text) => iconv.encode(`\ufeff${text}`, 'utf-32le'),
  'Windows-1252': (text) => iconv.encode(text, 'windows-1252'),
  'a stray byte': (text) => {
    const cut = text.indexOf('\n') + 2;
    return Buffer.concat([Buffer.from(text.slice(0, cut)), Buffer.of(0xff), Buffer.from(text.slice(cut))]);
  },
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  CR: (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'no final line break': (text) => Buffer.from(text.replace(/\n$/, '')),
  gzip: (text) => gzipSync(text),
};

export const asLines = (texts: string[]): string => texts.map((text) => `${text}\n`).join('');
