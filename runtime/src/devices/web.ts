import type { Env } from 'onnxruntime-web';
import { Queue } from '../queue.js';
import type { LoadOptions } from '../types.js';
import type { Backend, DeviceDriver, GpuDevice, Ort } from './backend.js';

export type WebOrt = Ort & { env: Env };

const queue = new Queue();

/** ONNX Runtime reads these once, when its first session starts. */
function configure({ env }: WebOrt, { threads, wasmPaths }: LoadOptions, file: string): void {
  if (threads !== undefined) env.wasm.numThreads = threads;
  if (wasmPaths === undefined) return;
  // Given a folder, ONNX Runtime would also look there for a script that the app's build already holds.
  env.wasm.wasmPaths = typeof wasmPaths === 'string' ? { wasm: wasmPaths.replace(/\/?$/, '/') + file } : wasmPaths;
}

const SERVE_WASM =
  'If ONNX Runtime\'s .wasm file did not load, serve it with the app, name its folder in "wasmPaths" and reload the page.';

export function wasmDriver(load: () => Promise<WebOrt>): DeviceDriver {
  return {
    fix: SERVE_WASM,
    async start(options): Promise<Backend> {
      const ort = await load();
      configure(ort, options, 'ort-wasm-simd-threaded.wasm');
      return { ort, queue, sessionOptions: { executionProviders: ['wasm'] } };
    },
  };
}

interface Gpu {
  requestAdapter(): Promise<{ info?: { isFallbackAdapter?: boolean }; isFallbackAdapter?: boolean } | null>;
}

export function webgpuDriver(load: () => Promise<WebOrt>): DeviceDriver {
  return {
    fix: `Use a browser with WebGPU, on HTTPS or localhost, or the device "wasm". ${SERVE_WASM}`,
    async start(options): Promise<Backend> {
      // Asked before the import, so that a browser without WebGPU never downloads that build.
      const { gpu } = (globalThis.navigator ?? {}) as { gpu?: Gpu };
      if (!gpu) throw new Error('this browser offers no WebGPU to this page');
      const adapter = await gpu.requestAdapter();
      if (!adapter) throw new Error('WebGPU found no adapter');
      if (options.device !== 'webgpu' && (adapter.info?.isFallbackAdapter ?? adapter.isFallbackAdapter)) {
        throw new Error('the only WebGPU adapter is software');
      }
      const ort = await load();
      configure(ort, options, 'ort-wasm-simd-threaded.asyncify.wasm');
      return {
        ort,
        queue,
        sessionOptions: { executionProviders: ['webgpu'] },
        gpu: async () => (await ort.env.webgpu.device) as unknown as GpuDevice,
      };
    },
  };
}

export const NODE_ONLY = 'It runs only in Node. In a browser, use "wasm", "webgpu" or "auto".';
