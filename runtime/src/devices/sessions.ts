import type { InferenceSession, Tensor } from 'onnxruntime-web';
import type { Graph, Network, Value, Values } from '../decode/graph.js';
import type { Bundle } from '../load/bundle.js';
import { ignore, nextTask, Queue } from '../queue.js';
import type { Backend } from './backend.js';
import { Arena, Resident } from './resident.js';

/** How long work may go on before the event loop gets a turn, in milliseconds. */
const SLICE = 15;

type Role = keyof Bundle['manifest']['graphs'];

/** A bundle's graphs, open on a device. */
export interface Sessions {
  /** Lends the network to one task at a time. Values that stayed on the device end with the task. */
  use<T>(task: (network: Network) => Promise<T>): Promise<T>;
  release(): Promise<void>;
}

/** The decoder's state and all that comes before the decoder: the search never reads these. */
const staysOnDevice = (role: Role, output: string): boolean =>
  role === 'encoder' || role === 'generator' || (role === 'decoder' && output.startsWith('next_'));

function asGraph(session: InferenceSession, role: Role, { ort }: Backend, arena?: Arena): Graph {
  const toTensor = (name: string, value: Value): Tensor => {
    if (value instanceof Resident) return arena!.feed(`${role}/${name}`, value);
    const { data, dims } = value;
    return data instanceof Int32Array ? new ort.Tensor('int32', data, dims) : new ort.Tensor('float32', data, dims);
  };
  return {
    async run(feeds) {
      const inputs: Record<string, Tensor> = {};
      for (const name of session.inputNames) {
        if (!feeds[name]) throw new Error(`The ${role} graph has an input "${name}" that this runtime does not feed.`);
        inputs[name] = toTensor(name, feeds[name]);
      }
      const outputs = await session.run(inputs);
      const values: Values = {};
      for (const name of session.outputNames) {
        const tensor = outputs[name];
        values[name] =
          tensor.location === 'gpu-buffer'
            ? arena!.hold(tensor)
            : { dims: tensor.dims, data: tensor.data as Value['data'] };
      }
      return values;
    },
  };
}

async function createSession(bytes: Uint8Array, role: Role, backend: Backend): Promise<InferenceSession> {
  const { ort, sessionOptions, gpu } = backend;
  const session = await ort.InferenceSession.create(bytes, sessionOptions);
  const staying = gpu ? session.outputNames.filter((name) => staysOnDevice(role, name)) : [];
  if (staying.length === 0) return session;
  // An output's place is fixed when its session is made, and only a session tells the outputs' names.
  const preferredOutputLocation = Object.fromEntries(staying.map((name) => [name, 'gpu-buffer' as const]));
  try {
    return await ort.InferenceSession.create(bytes, { ...sessionOptions, preferredOutputLocation });
  } finally {
    await session.release();
  }
}

export async function openSessions({ manifest, files }: Bundle, backend: Backend): Promise<Sessions> {
  const queue = backend.queue ?? new Queue();
  const sessions = new Map<Role, InferenceSession>();
  const release = (): Promise<void> =>
    queue.run(async () => {
      for (const session of sessions.values()) await session.release();
      sessions.clear();
    });

  try {
    for (const role of ['encoder', 'generator', 'decoder', 'words', 'classifier'] as const) {
      const name = manifest.graphs[role];
      if (name) sessions.set(role, await queue.run(() => createSession(files.get(name)!, role, backend)));
    }
  } catch (error) {
    await release().catch(ignore);
    throw error;
  }

  const arena = backend.gpu && new Arena(backend.ort, await backend.gpu());
  const graphs = [...sessions].map(([role, session]) => [role, asGraph(session, role, backend, arena)]);
  const { copy, drafts } = manifest.decoding;
  const network: Network = { ...Object.fromEntries(graphs), copy, drafts: copy && drafts === true };
  let paused = performance.now();
  const use: Sessions['use'] = (task) =>
    queue.run(async () => {
      // WebAssembly answers without leaving the current task, so nothing else would ever run, not even an abort.
      if (backend.queue && performance.now() - paused > SLICE) {
        await nextTask();
        paused = performance.now();
      }
      try {
        return await task(network);
      } finally {
        arena?.clear();
      }
    });
  return { use, release };
}
