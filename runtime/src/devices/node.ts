import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Backend, DeviceDriver, Devices, Ort } from './backend.js';
import { wasmDriver, type WebOrt } from './web.js';

/** These graphs are small: waking a second thread costs about what it saves. More cores are for more processes. */
const DEFAULT_THREADS = 1;

/** The name is no literal, so that a server's bundler neither needs the optional peer nor trips on its binary. */
async function importOrt<T extends Ort>(name: string): Promise<T> {
  const module = await import(/* webpackIgnore: true */ /* @vite-ignore */ name);
  return module.InferenceSession ? module : module.default;
}

/** Asked beforehand, because ONNX Runtime prints a page of its own when the provider is missing. */
function lacksCudaProvider(): boolean {
  try {
    const bin = join(dirname(createRequire(import.meta.url).resolve('onnxruntime-node')), '..', 'bin');
    return !readdirSync(bin, { recursive: true, encoding: 'utf8' }).some((name) =>
      name.includes('onnxruntime_providers_cuda'),
    );
  } catch {
    return false;
  }
}

function nativeDriver(provider: 'cpu' | 'cuda', fix: string): DeviceDriver {
  return {
    fix,
    async start({ threads = DEFAULT_THREADS }): Promise<Backend> {
      const ort = await importOrt('onnxruntime-node');
      if (provider === 'cuda' && lacksCudaProvider()) throw new Error('onnxruntime-node has no CUDA provider here');
      return {
        ort,
        sessionOptions: {
          executionProviders: [provider],
          intraOpNumThreads: threads,
          interOpNumThreads: 1,
          // Failures come back as errors, and need not be printed as well.
          logSeverityLevel: 4,
          // Each graph has its own pool, and one that spins while idle takes the cores from the next.
          extra: { session: { intra_op: { allow_spinning: '0' } } },
        },
      };
    },
  };
}

export function nodeDevices(): Devices {
  const hasNvidia = process.platform === 'linux' && (existsSync('/dev/nvidiactl') || existsSync('/dev/dxg'));
  return {
    auto: hasNvidia ? ['cuda', 'cpu', 'wasm'] : ['cpu', 'wasm'],
    drivers: {
      cpu: nativeDriver('cpu', 'Run "npm i onnxruntime-node", or use the device "wasm".'),
      cuda: nativeDriver(
        'cuda',
        'It needs Linux x64, an NVIDIA GPU, CUDA 12, cuDNN 9, and onnxruntime-node installed with its CUDA download (ONNXRUNTIME_NODE_INSTALL not set to skip). Or use the device "cpu".',
      ),
      wasm: { ...wasmDriver(() => importOrt<WebOrt>('onnxruntime-web')), fix: 'Run "npm i onnxruntime-web".' },
      webgpu: 'It runs only in browsers. In Node, use "cpu", "cuda", "wasm" or "auto".',
    },
  };
}
