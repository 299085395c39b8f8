// Adam's passes over a weight, as WebAssembly with vectors of four floats. ONNX would need an operator, and so a trip
// through memory, for each step of the arithmetic.

/** Addresses count bytes. Every array holds a multiple of four floats, and at least four. */
export interface AdamKernel {
  readonly memory: ArrayBuffer;
  /** The sum of the squares of the floats from `at` up to `end`. */
  squares(at: number, end: number): number;
  /** Updates the weight from `at` up to `end`. Its mean, square and gradient follow it, and the gradient is zeroed. */
  update(at: number, end: number, ...scalars: Scalars): void;
}

type Scalars = [shrink: number, beta1: number, beta2: number, epsilon: number, rate: number, tiny: number];
type Code = number[];

const PAGE = 65_536;
const [I32, F32, V128] = [0x7f, 0x7d, 0x7b];

const leb = (value: number): Code => (value < 128 ? [value] : [(value & 127) | 128, ...leb(value >>> 7)]);
const sized = (code: Code): Code => [...leb(code.length), ...code];
const list = (...items: Code[]): Code => [...leb(items.length), ...items.flat()];
const named = (name: string): Code => sized([...Buffer.from(name)]);

/** An instruction, which follows its operands. */
const instruction =
  (...opcode: Code) =>
  (...operands: Code[]): Code => [...operands.flat(), ...opcode];
const vector = (opcode: number, ...immediates: Code): ReturnType<typeof instruction> =>
  instruction(0xfd, ...leb(opcode), ...immediates);

const get = (local: number): Code => [0x20, local];
const set = (local: number, value: Code): Code => [...value, 0x21, local];
const [intAdd, intSub, intLess, floatAdd] = [0x6a, 0x6b, 0x49, 0x92].map((opcode) => instruction(opcode));
const [load, store, splat, less, unless] = [
  vector(0, 4, 0),
  vector(0x0b, 4, 0),
  vector(0x13),
  vector(0x43),
  vector(0x4f),
];
const [abs, sqrt, add, sub, mul, div] = [0xe0, 0xe3, 0xe4, 0xe5, 0xe6, 0xe7].map((opcode) => vector(opcode));

const [AT, END] = [0, 1];
/** do { ...body; at += 16 } while (at < end) */
const eachVector = (...body: Code[]): Code =>
  [[0x03, 0x40], ...body, set(AT, intAdd(get(AT), [0x41, 16])), intLess(get(AT), get(END)), [0x0d, 0, 0x0b]].flat();

function squares(): Code {
  const SUM = 2;
  const x = load(get(AT));
  const lanes = [0, 1, 2, 3].map((lane) => vector(0x1f, lane)(get(SUM)));
  return [
    list([1, V128]),
    eachVector(set(SUM, add(get(SUM), mul(x, x)))),
    lanes.reduce((a, b) => floatAdd(a, b)),
  ].flat();
}

function update(): Code {
  const [shrink, beta1, beta2, epsilon, rate, tiny] = [2, 3, 4, 5, 6, 7].map((local) => splat(get(local)));
  const [BYTES, G, MEAN, SQUARE, ZERO] = [8, 9, 10, 11, 12];
  const after = (address: Code): Code => intAdd(address, get(BYTES));
  const weight = get(AT);
  const [mean, square, gradient] = [after(weight), after(after(weight)), after(after(after(weight)))];
  // A rare word's moments decay towards the denormal numbers, which a processor works on a hundred times as slowly.
  const flushed = (local: number): Code => unless(get(local), less(abs(get(local)), tiny));
  return [
    list([1, I32], [4, V128]),
    set(BYTES, intSub(get(END), get(AT))),
    eachVector(
      set(G, mul(load(gradient), shrink)),
      set(MEAN, add(mul(load(mean), beta1), get(G))),
      set(SQUARE, add(mul(load(square), beta2), mul(get(G), get(G)))),
      store(weight, sub(load(weight), mul(div(get(MEAN), add(sqrt(get(SQUARE)), epsilon)), rate))),
      store(mean, flushed(MEAN)),
      store(square, flushed(SQUARE)),
      store(gradient, get(ZERO)),
    ),
  ].flat();
}

function assemble(): Uint8Array<ArrayBuffer> {
  const signature = (inputs: Code, outputs: Code): Code => [0x60, ...sized(inputs), ...sized(outputs)];
  const section = (id: number, ...items: Code[]): Code => [id, ...sized(list(...items))];
  const [TYPES, IMPORTS, FUNCTIONS, EXPORTS, BODIES] = [1, 2, 3, 7, 10];
  return Uint8Array.from([
    ...Buffer.from('\0asm\x01\0\0\0'),
    ...section(TYPES, signature([I32, I32], [F32]), signature([I32, I32, F32, F32, F32, F32, F32, F32], [])),
    ...section(IMPORTS, [...named('env'), ...named('memory'), 2, 0, 0]),
    ...section(FUNCTIONS, [0], [1]),
    ...section(EXPORTS, [...named('squares'), 0, 0], [...named('update'), 0, 1]),
    ...section(BODIES, ...[squares(), update()].map((body) => sized([...body, 0x0b]))),
  ]);
}

let compiled: WebAssembly.Module | undefined;

/** The kernel, with `bytes` of zeroed memory. */
export function adamKernel(bytes: number): AdamKernel {
  compiled ??= new WebAssembly.Module(assemble());
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE) });
  const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
  return { ...(exports as unknown as AdamKernel), memory: memory.buffer };
}
