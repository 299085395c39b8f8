import type { Device, TransferOptions, TransferResult } from '../../../runtime/src/types.js';

/** One entry of models.json. */
export interface ModelEntry {
  name: string;
  /** The bundle's folder, from the page. */
  url: string;
  targets: string[];
}

/** What the page asks of the worker. A new job cancels the one before. */
export interface Job {
  id: number;
  url: string;
  device: Device | 'auto';
  text: string;
  options: Omit<TransferOptions, 'signal'>;
}

export interface Answer {
  result: TransferResult;
  device: Device;
  /** Why `auto` passed over other devices. */
  fallbacks: string[];
  milliseconds: number;
}

export type Reply = { id: number } & ({ answer: Answer } | { error: string } | { downloaded: number });
