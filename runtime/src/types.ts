import type { Manifest } from './manifest.js';
import type { Edit } from './text/edits.js';

export type Device = 'cpu' | 'cuda' | 'webgpu' | 'wasm';

/** A bundle's files by name, `manifest.json` among them: each as its bytes or its address. */
export type BundleFiles = Readonly<Record<string, string | URL | Uint8Array | ArrayBuffer | Blob>>;

/** A bundle's folder (in Node), the URL of its folder or its manifest, or its files. */
export type ModelSource = string | URL | BundleFiles;

export interface Progress {
  /** The file that the latest bytes belong to. */
  file: string;
  /** Bytes so far, of the whole bundle. */
  loaded: number;
  total: number;
}

export interface LoadOptions {
  /** `auto`, the default, takes the first device that works. Any other never falls back. */
  device?: Device | 'auto';
  /** How many threads one operator may use, on `cpu` and `wasm`. */
  threads?: number;
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
  /** False keeps the bundle out of the browser's Cache Storage. */
  cache?: boolean;
  /** Replaces the global `fetch` for the bundle's files, for example to add a header. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Where the app serves ONNX Runtime's .wasm file: the URL of its folder, or of the file itself as `wasm`. */
  wasmPaths?: string | { wasm?: string | URL; mjs?: string | URL };
}

export interface ClassifyOptions {
  signal?: AbortSignal;
}

export interface TransferOptions extends ClassifyOptions {
  /** The style to write. It can be left out when the model has one target. */
  to?: string;
  /** The style of the text. Without it, the bundled classifier decides. */
  from?: string;
  /** Rewrites even the sentences that already have the target style. */
  force?: boolean;
  /** Words and phrases that must not change. They are found whatever their case. */
  keep?: readonly string[];
  /** From 0 (stay close to the text) to 1 (change more). The default is 0.5, the model as trained. */
  strength?: number;
  /** Searches this many rewrites of each sentence and reranks them. The default is 1: greedy decoding. */
  beam?: number;
  /** Adds up to this many distinct rewrites to the result. */
  alternatives?: number;
}

export interface Rewrite {
  text: string;
  /** What turns the input into `text`: sorted, not overlapping, in UTF-16 units of the input. */
  edits: Edit[];
  /** The bundled classifier's probability of the target style, in the sentence where it is lowest. */
  confidence: number;
}

export interface TransferResult extends Rewrite {
  /** When asked for: distinct rewrites, best first. The first is this result's own. */
  alternatives?: Rewrite[];
}

export interface Verdict {
  /** The likeliest style. */
  style: string;
  /** Its probability. */
  confidence: number;
  probabilities: Record<string, number>;
}

/** The verdict on a text is the mean of its sentences', weighted by their lengths. */
export interface Classification extends Verdict {
  sentences: (Verdict & { start: number; end: number })[];
}

export interface Model {
  readonly styles: readonly string[];
  /** The styles that the model offers to write. */
  readonly targets: readonly string[];
  readonly device: Device;
  /** The devices that `auto` tried first, and why each failed. */
  readonly fallbacks: readonly { device: Device; reason: string }[];
  readonly manifest: Manifest;
  transfer(text: string, options?: TransferOptions): Promise<TransferResult>;
  transfer(texts: readonly string[], options?: TransferOptions): Promise<TransferResult[]>;
  classify(text: string, options?: ClassifyOptions): Promise<Classification>;
  classify(texts: readonly string[], options?: ClassifyOptions): Promise<Classification[]>;
  /** Waits for the calls under way, then frees the model's memory. */
  dispose(): Promise<void>;
}
