// The page's side of the parity tests.
import { loadModel } from '../../runtime/src/browser.js';
import { wasmDriver, webgpuDriver } from '../../runtime/src/devices/web.js';
import { readBundle } from '../../runtime/src/load/bundle.js';
import { webFiles } from '../../runtime/src/load/web-files.js';
import { probeBundle } from './probe.js';

const drivers = {
  wasm: wasmDriver(() => import('onnxruntime-web/wasm')),
  webgpu: webgpuDriver(async () => {
    const ort = await import('onnxruntime-web/webgpu');
    ort.env.logLevel = 'verbose';
    return ort;
  }),
};

/** ONNX Runtime logs thousands of lines, which are cheaper to gather here than to send out one by one. */
const log: string[] = [];
for (const level of ['log', 'info', 'debug', 'warn', 'error']) console[level] = (line) => log.push(String(line));

async function probeHere({ url, device, requests, paths }) {
  log.length = 0;
  const backend = await drivers[device].start({ device });
  const verbose = { ...backend, sessionOptions: { ...backend.sessionOptions, logSeverityLevel: 0 } };
  const bundle = await readBundle(url, webFiles, {});
  const findings = await probeBundle(bundle, device === 'webgpu' ? verbose : backend, requests, paths);
  return JSON.stringify({ findings, log: log.filter((line) => line.includes('VerifyEachNodeIsAssignedToAnEp')) });
}

async function transferHere({ url, device, texts, options }) {
  const model = await loadModel(url, { device });
  const results = await model.transfer(texts, options);
  await model.dispose();
  return { device: model.device, results };
}

Object.assign(globalThis, { probeHere, transferHere });
