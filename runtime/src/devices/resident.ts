import type { Tensor } from 'onnxruntime-web';
import type { Value } from '../decode/graph.js';
import type { GpuDevice, Ort } from './backend.js';

/** GPUBufferUsage: STORAGE, COPY_DST and COPY_SRC. */
const USAGE = 0x80 | 0x08 | 0x04;

/** A graph's output that stays on the GPU, or some of its rows. It can only be fed to another graph. */
export class Resident implements Value {
  readonly dims: readonly number[];

  constructor(
    readonly tensor: Tensor,
    readonly rows?: readonly number[],
  ) {
    this.dims = rows ? [rows.length, ...tensor.dims.slice(1)] : tensor.dims;
  }

  get data(): never {
    throw new Error('This value is on the GPU.');
  }

  take(rows: readonly number[]): Resident {
    return new Resident(
      this.tensor,
      rows.map((row) => this.rows?.[row] ?? row),
    );
  }
}

/** Owns the GPU's buffers for the length of one search. */
export class Arena {
  private readonly outputs: Tensor[] = [];
  /** The rows last gathered for each input. They serve until that input is fed something else. */
  private readonly gathered = new Map<string, { value: Resident; tensor: Tensor; free(): void }>();

  constructor(
    private readonly ort: Ort,
    private readonly device: GpuDevice,
  ) {}

  hold(tensor: Tensor): Resident {
    this.outputs.push(tensor);
    return new Resident(tensor);
  }

  /** The tensor to feed. Rows are picked by copies on the GPU, one for each run of neighbours. */
  feed(input: string, value: Resident): Tensor {
    const { tensor: source, rows, dims } = value;
    if (!rows) return source;
    const last = this.gathered.get(input);
    if (last?.value === value) return last.tensor;
    last?.free();
    const rowBytes = (4 * source.size) / source.dims[0];
    const buffer = this.device.createBuffer({ size: Math.ceil((rows.length * rowBytes) / 16) * 16, usage: USAGE });
    const encoder = this.device.createCommandEncoder();
    for (let from = 0, to = 1; from < rows.length; from = to++) {
      while (to < rows.length && rows[to] === rows[to - 1] + 1) to++;
      encoder.copyBufferToBuffer(
        source.gpuBuffer,
        rows[from] * rowBytes,
        buffer,
        from * rowBytes,
        (to - from) * rowBytes,
      );
    }
    this.device.queue.submit([encoder.finish()]);
    const tensor = this.ort.Tensor.fromGpuBuffer(buffer as unknown as Tensor['gpuBuffer'], {
      dataType: source.type as 'float32' | 'int32',
      dims,
    });
    this.gathered.set(input, { value, tensor, free: () => buffer.destroy() });
    return tensor;
  }

  clear(): void {
    for (const tensor of this.outputs.splice(0)) tensor.dispose();
    for (const { free } of this.gathered.values()) free();
    this.gathered.clear();
  }
}
