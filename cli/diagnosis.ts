import { availableParallelism, totalmem } from 'node:os';
import { GraphBuilder } from '../graphs/builder.js';
import { reasonOf } from '../runtime/src/checks.js';
import type { DeviceDriver } from '../runtime/src/devices/backend.js';
import { nodeDevices } from '../runtime/src/devices/node.js';
import { findTensorflow, hasGpuDriver, HOW_TO_SET_UP } from '../train/engine/tensorflow-install.js';
import { probeTensorflow } from '../train/engine/tensorflow-probe.js';
import { shippedModels } from './models.js';

export interface Finding {
  works: boolean;
  detail?: string;
  /** How to enable what does not work. */
  fix?: string;
}

export interface Diagnosis {
  system: { node: string; platform: string; cores: number; memoryGb: number; nvidiaDriver: boolean };
  /** What training can run on, and what `auto` picks. */
  engines: { auto?: string; found: Record<string, Finding> };
  /** What a bundle can run on, and what `auto` picks. */
  devices: { auto?: string; found: Record<string, Finding> };
  models: string[];
}

const GPU_FIX =
  "It needs Linux x64, an NVIDIA GPU and a CUDA build of libtensorflow. Google's needs CUDA 11.2 and cuDNN 8.1.";

/** Starts a device as the runtime does, and has it square a number. */
async function tryDevice(driver: DeviceDriver | string): Promise<Finding> {
  if (typeof driver === 'string') return { works: false, fix: driver };
  const graph = new GraphBuilder('square');
  const x = graph.input('x', 'float32', [1]);
  graph.output('y', graph.op('Mul', [x, x]), 'float32', [1]);
  try {
    const { ort, sessionOptions } = await driver.start({ threads: 1 });
    const session = await ort.InferenceSession.create(graph.build(), sessionOptions);
    const { y } = await session.run({ x: new ort.Tensor('float32', [3], [1]) });
    const square = y.data[0];
    await session.release();
    if (square !== 9) throw new Error(`it gave ${square} for 3 × 3`);
    return { works: true };
  } catch (error) {
    return { works: false, detail: reasonOf(error).trim().split('\n')[0].slice(-200), fix: driver.fix };
  }
}

async function tryTensorflow(): Promise<Record<string, Finding>> {
  if (!findTensorflow()) return { tensorflow: { works: false, detail: 'not set up', fix: `${HOW_TO_SET_UP}.` } };
  const probe = await probeTensorflow();
  if (!probe.works) return { tensorflow: { works: false, detail: probe.reason, fix: `${HOW_TO_SET_UP}.` } };
  return {
    tensorflow: { works: true, detail: `libtensorflow ${probe.version}` },
    'tensorflow on cuda': probe.gpu ? { works: true } : { works: false, detail: 'it sees no GPU', fix: GPU_FIX },
  };
}

/** Finds what works on this machine by running it. */
export async function diagnose(): Promise<Diagnosis> {
  const { auto, drivers } = nodeDevices();
  const devices: Record<string, Finding> = {};
  for (const [name, driver] of Object.entries(drivers)) {
    // Without a driver, trying CUDA only makes ONNX Runtime print a page of errors.
    const hopeless = name === 'cuda' && !auto.includes(name) && typeof driver !== 'string';
    devices[name] = hopeless ? { works: false, detail: 'no NVIDIA driver', fix: driver.fix } : await tryDevice(driver);
  }
  // The onnx engine runs its traced graphs on the same library as the device "cpu".
  const onnx: Finding = devices.cpu.works
    ? { works: true, detail: 'on the CPU' }
    : { ...devices.cpu, fix: 'Run "npm i onnxruntime-node". It has no build for Intel Macs.' };
  const engines: Record<string, Finding> = { onnx, ...(await tryTensorflow()) };
  return {
    system: {
      node: process.versions.node,
      platform: `${process.platform} ${process.arch}`,
      cores: availableParallelism(),
      memoryGb: Math.round(totalmem() / 2 ** 30),
      nvidiaDriver: hasGpuDriver(),
    },
    engines: { auto: engines['tensorflow on cuda']?.works ? 'tensorflow' : 'onnx', found: engines },
    devices: { auto: auto.find((name) => devices[name].works), found: devices },
    models: shippedModels(),
  };
}

export function describeDiagnosis({ system, engines, devices, models }: Diagnosis): string[] {
  const section = (title: string, { auto = 'none', found }: Diagnosis['engines']): string[] => [
    '',
    `${title} (auto picks ${auto})`,
    ...Object.entries(found).flatMap(([name, { works, detail, fix }]) => [
      `  ${works ? 'yes' : 'no '}  ${name}${detail ? `: ${detail}` : ''}`,
      ...(fix && !detail?.includes(fix) ? [`       ${fix}`] : []),
    ]),
  ];
  return [
    `Node ${system.node} on ${system.platform}, ${system.cores} cores, ${system.memoryGb} GB, ${system.nvidiaDriver ? 'an' : 'no'} NVIDIA driver`,
    ...section('Engines for training', engines),
    ...section('Devices for rewriting', devices),
    '',
    `Shipped models: ${models.join(', ') || 'none'}`,
  ];
}
