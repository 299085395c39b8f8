// The safetensors container: the header's length in 8 bytes, a JSON header, then the tensors' bytes.
import { z } from 'zod';

const ARRAYS = { F32: Float32Array, F16: Uint16Array, U8: Uint8Array };

export interface StoredTensor {
  dims: readonly number[];
  /** A Uint16Array holds half-precision numbers. */
  data: Float32Array | Uint16Array | Uint8Array;
}

export interface Safetensors {
  metadata: Record<string, string>;
  tensors: Map<string, StoredTensor>;
}

const size = z.number().int().min(0);
const entry = z.object({
  dtype: z.enum(['F32', 'F16', 'U8']),
  shape: z.array(size),
  data_offsets: z.tuple([size, size]),
});
const header = z.looseObject({ __metadata__: z.record(z.string(), z.string()) });

export const bytesOf = ({ data }: StoredTensor): Uint8Array =>
  new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

export function encodeSafetensors({ metadata, tensors }: Safetensors): Uint8Array {
  let end = 0;
  const entries = [...tensors].map(([name, { dims, data }]) => {
    const dtype = data instanceof Float32Array ? 'F32' : data instanceof Uint16Array ? 'F16' : 'U8';
    return [name, { dtype, shape: dims, data_offsets: [end, (end += data.byteLength)] }];
  });
  const json = Buffer.from(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  const head = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, ' ');
  head.writeBigUInt64LE(BigInt(head.length - 8));
  json.copy(head, 8);
  return Buffer.concat([head, ...[...tensors.values()].map(bytesOf)]);
}

function split(file: Uint8Array): { fields: z.infer<typeof header>; body: Uint8Array } {
  const buffer = Buffer.from(file.buffer, file.byteOffset, file.byteLength);
  const end = buffer.length < 8 ? Infinity : 8 + Number(buffer.readBigUInt64LE());
  if (end > buffer.length) throw new Error('it is cut off, or is not a safetensors file');
  return { fields: header.parse(JSON.parse(buffer.toString('utf8', 8, end))), body: buffer.subarray(end) };
}

/** The metadata alone, which can be read whatever types the tensors have. Throws where the bytes are not this format. */
export function decodeMetadata(file: Uint8Array): Safetensors['metadata'] {
  return split(file).fields.__metadata__;
}

export function decodeTensors(file: Uint8Array): Safetensors['tensors'] {
  const { fields, body } = split(file);
  const tensors = new Map<string, StoredTensor>();
  for (const [name, field] of Object.entries(fields)) {
    if (name === '__metadata__') continue;
    const { dtype, shape, data_offsets: offsets } = entry.parse(field);
    const bytes = shape.reduce((product, length) => product * length, ARRAYS[dtype].BYTES_PER_ELEMENT);
    if (offsets[1] > body.length || offsets[1] - offsets[0] !== bytes) throw new Error(`${name} is cut off`);
    // A copy, as the numbers must be aligned.
    tensors.set(name, { dims: shape, data: new ARRAYS[dtype](new Uint8Array(body.subarray(...offsets)).buffer) });
  }
  return tensors;
}
