import proto from 'onnx-proto';

const { onnx } = proto;
type Node = proto.onnx.INodeProto & { input: string[]; output: string[] };

export const DATA_TYPES = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, bool: 9 } as const;
export type DataType = keyof typeof DATA_TYPES;
/** A string names a dimension that is only known when the graph runs. */
export type Dims = readonly (number | string)[];
/** A number is an integer attribute. */
export type Attributes = Record<string, number | readonly number[] | string>;
type Data = Float32Array | Int32Array | Int8Array | Uint8Array | BigInt64Array;

const IR_VERSION = 8;
const OPSET = 17;

function typeOf(data: Data): DataType {
  if (data instanceof Float32Array) return 'float32';
  if (data instanceof Int32Array) return 'int32';
  if (data instanceof Int8Array) return 'int8';
  return data instanceof Uint8Array ? 'uint8' : 'int64';
}

function attribute(name: string, value: Attributes[string]): proto.onnx.IAttributeProto {
  const { INT, INTS, STRING } = onnx.AttributeProto.AttributeType;
  if (typeof value === 'number') return { name, type: INT, i: value };
  if (typeof value === 'string') return { name, type: STRING, s: new TextEncoder().encode(value) };
  return { name, type: INTS, ints: [...value] };
}

function valueInfo(name: string, type: DataType, dims: Dims): proto.onnx.IValueInfoProto & { name: string } {
  const dim = dims.map((size) => (typeof size === 'string' ? { dimParam: size } : { dimValue: size }));
  return { name, type: { tensorType: { elemType: DATA_TYPES[type], shape: { dim } } } };
}

/** Builds one ONNX graph. A value is referred to by its name. */
export class GraphBuilder {
  private readonly nodes: Node[] = [];
  private readonly initializers: (proto.onnx.ITensorProto & { name: string })[] = [];
  private readonly inputs: ReturnType<typeof valueInfo>[] = [];
  private readonly outputs: ReturnType<typeof valueInfo>[] = [];
  private readonly smallConstants = new Map<string, string>();
  private count = 0;

  constructor(private readonly name: string) {}

  input(name: string, type: DataType, dims: Dims): string {
    this.inputs.push(valueInfo(name, type, dims));
    return name;
  }

  output(name: string, value: string, type: DataType, dims: Dims): void {
    this.nodes.push({ opType: 'Identity', input: [value], output: [name] });
    this.outputs.push(valueInfo(name, type, dims));
  }

  constant(data: Data, dims: readonly number[] = [data.length]): string {
    const key = data.length <= 8 ? `${typeOf(data)}/${dims.join()}/${data.join()}` : undefined;
    const known = key && this.smallConstants.get(key);
    if (known) return known;
    const name = `c${this.count++}`;
    const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    this.initializers.push({ name, dataType: DATA_TYPES[typeOf(data)], dims: [...dims], rawData });
    if (key) this.smallConstants.set(key, name);
    return name;
  }

  float(value: number): string {
    return this.constant(Float32Array.of(value), []);
  }

  int(value: number): string {
    return this.constant(Int32Array.of(value), []);
  }

  /** The int64 list that ONNX wants for shapes and axes. */
  list(values: readonly number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  op(opType: string, inputs: readonly string[], attributes: Attributes = {}): string {
    return this.multiple(opType, inputs, 1, attributes)[0];
  }

  /** An operator with several outputs. */
  multiple(opType: string, inputs: readonly string[], count: number, attributes: Attributes = {}): string[] {
    const name = `${opType}_${this.count++}`;
    const output = Array.from({ length: count }, (_, index) => `${name}_${index}`);
    const attributeList = Object.entries(attributes).map(([key, value]) => attribute(key, value));
    this.nodes.push({ name, opType, input: [...inputs], output, attribute: attributeList });
    return output;
  }

  cast(value: string, to: DataType): string {
    return this.op('Cast', [value], { to: DATA_TYPES[to] });
  }

  reshape(value: string, shape: readonly number[]): string {
    return this.op('Reshape', [value, this.list(shape)]);
  }

  split(value: string, sizes: readonly number[], axis: number): string[] {
    return this.multiple('Split', [value, this.list(sizes)], sizes.length, { axis });
  }

  /** The model's bytes, with only the nodes, constants and inputs that an output depends on. */
  build(): Uint8Array {
    const needed = new Set(this.outputs.map(({ name }) => name));
    const node: Node[] = [];
    for (const candidate of this.nodes.toReversed()) {
      if (!candidate.output.some((name) => needed.has(name))) continue;
      candidate.input.forEach((name) => needed.add(name));
      node.push(candidate);
    }
    const graph = {
      name: this.name,
      node: node.reverse(),
      initializer: this.initializers.filter(({ name }) => needed.has(name)),
      input: this.inputs.filter(({ name }) => needed.has(name)),
      output: this.outputs,
    };
    const model = { irVersion: IR_VERSION, producerName: 'tst', opsetImport: [{ domain: '', version: OPSET }], graph };
    return onnx.ModelProto.encode(model).finish();
  }
}
