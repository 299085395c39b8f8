import type { InferenceSession, Tensor } from 'onnxruntime-web';
import type { Queue } from '../queue.js';
import type { Device, LoadOptions } from '../types.js';

/** What onnxruntime-node and every build of onnxruntime-web have in common. */
export interface Ort {
  InferenceSession: typeof InferenceSession;
  Tensor: typeof Tensor;
}

/** ONNX Runtime, set up for one device. */
export interface Backend {
  readonly ort: Ort;
  readonly sessionOptions: InferenceSession.SessionOptions;
  /** Where all sessions share one WebAssembly instance, which takes one call at a time. */
  readonly queue?: Queue;
  /** Set where outputs can stay on the device. It answers once a session exists. */
  readonly gpu?: () => Promise<GpuDevice>;
}

/** The part of WebGPU's `GPUDevice` that moving rows needs. */
export interface GpuDevice {
  createBuffer(descriptor: { size: number; usage: number }): GpuBuffer;
  createCommandEncoder(): {
    copyBufferToBuffer(from: unknown, fromOffset: number, to: GpuBuffer, toOffset: number, size: number): void;
    finish(): unknown;
  };
  queue: { submit(commands: unknown[]): void };
}

export interface GpuBuffer {
  destroy(): void;
}

export interface DeviceDriver {
  start(options: LoadOptions): Promise<Backend>;
  /** What to do when it does not start. */
  readonly fix: string;
}

/** The devices of one entry. */
export interface Devices {
  /** What `auto` tries, in order. */
  readonly auto: readonly Device[];
  /** A string says why this entry has no such device, and what to use. */
  readonly drivers: Readonly<Record<Device, DeviceDriver | string>>;
}
