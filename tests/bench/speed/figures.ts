import { existsSync, readFileSync } from 'node:fs';
import { markdownTable } from '../../../train/evaluate/table.js';

/** Seconds by the clock. On a busy machine, TST_BENCH_CLOCK=cpu counts this process's own time, for one thread. */
export function now(): number {
  if (process.env.TST_BENCH_CLOCK !== 'cpu') return performance.now() / 1000;
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = now();
  await work();
  return now() - began;
}

/** On Linux, `maxRSS` starts from that of the parent process. */
export function peakMegabytes(): number {
  const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '';
  return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS) / 1024;
}

export const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))];

export const median = (values: number[]): number => quantile(values, 0.5);
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** A dash stands for what was not measured. */
export const shown = (value: number | undefined, digits = 0): string =>
  Number.isFinite(value)
    ? value!.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits })
    : '–';

export const latencies = (seconds: number[]): string[] =>
  [0.5, 0.99].map((share) => shown(1000 * quantile(seconds, share), 2));

export function printTable(title: string, header: string[], rows: string[][], note?: string): void {
  console.log(`### ${title}\n\n${markdownTable({ header, rows })}\n${note ? `\n${note}\n` : ''}`);
}

/** A comparison means nothing unless both sides compute the same thing. */
export function demand(holds: boolean, fault: string): void {
  if (holds) return;
  console.log(`**FAILED: ${fault}**\n`);
  process.exitCode = 1;
}
