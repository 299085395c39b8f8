import * as tf from '@tensorflow/tfjs-core';
import type { DataType, GraphBuilder } from '../../graphs/builder.js';

type Info = tf.TensorInfo;

/** Rows that are added into a tensor of zeros at the places `ids`, or without them from its start. */
export interface Addend {
  rows: Info;
  ids?: Info;
}

/** What a kernel records into. */
export interface Recorder {
  readonly graph: GraphBuilder;
  /** Whether the graph will run on one thread. */
  readonly serial: boolean;
  /** By `dataId`, the tensors that are also known as a sum of addends. A gradient can leave the graph in that form. */
  readonly addends: WeakMap<object, Addend[]>;
  /** The ONNX value of a tensor, in its own shape or another of the same size. */
  value(tensor: Info, shape?: readonly number[]): string;
  tensor(name: string, shape: number[], dtype: tf.DataType): Info;
}

type Kernel = (recorder: Recorder, inputs: never, attrs: never) => Info | Info[];
type X = { x: Info };
type AB = { a: Info; b: Info };
type Transposes = { transposeA: boolean; transposeB: boolean };

const { arraysEqual, sizeFromShape, parseAxisParam } = tf.util;
const { assertAndGetBroadcastShape, computeOutShape, prepareSplitSize } = tf.backend_util;

const view = (x: Info, shape: number[]): Info => ({ dataId: x.dataId, shape, dtype: x.dtype });
const scalar = (r: Recorder, value: number, dtype: tf.DataType): string =>
  dtype === 'float32' ? r.graph.float(value) : r.graph.cast(r.graph.int(value), dtype as DataType);

function unary(record: string | ((graph: GraphBuilder, x: string) => string)): Kernel {
  return (r, { x }: X) => {
    const name = typeof record === 'string' ? r.graph.op(record, [r.value(x)]) : record(r.graph, r.value(x));
    return r.tensor(name, x.shape, x.dtype);
  };
}

function binary(op: string, dtype?: tf.DataType): Kernel {
  return (r, { a, b }: AB) =>
    r.tensor(r.graph.op(op, [r.value(a), r.value(b)]), assertAndGetBroadcastShape(a.shape, b.shape), dtype ?? a.dtype);
}

function sparse(r: Recorder, tensor: Info, addends: Addend[]): Info {
  r.addends.set(tensor.dataId, addends);
  return tensor;
}

export function addendsOf(r: Recorder, tensor: Info): Addend[] {
  return r.addends.get(tensor.dataId) ?? [{ rows: tensor }];
}

function add(r: Recorder, { a, b }: AB): Info {
  const sum = binary('Add')(r, { a, b } as never, {} as never) as Info;
  const isSparse = arraysEqual(a.shape, b.shape) && [a, b].some(({ dataId }) => r.addends.has(dataId));
  return isSparse ? sparse(r, sum, [...addendsOf(r, a), ...addendsOf(r, b)]) : sum;
}

function reduction(op: 'ReduceSum' | 'ReduceMean' | 'ReduceMax'): Kernel {
  return (r, { x }: X, attrs: { axis?: number[]; reductionIndices?: number[]; keepDims: boolean }) => {
    const axes = parseAxisParam(attrs.axis ?? attrs.reductionIndices ?? [...x.shape.keys()], x.shape);
    const shape = x.shape.flatMap((size, axis) => (!axes.includes(axis) ? [size] : attrs.keepDims ? [1] : []));
    if (axes.every((axis) => x.shape[axis] === 1)) return view(x, shape);
    const keepdims = Number(Boolean(attrs.keepDims));
    const name =
      op === 'ReduceSum'
        ? r.graph.op(op, [r.value(x), r.graph.list(axes)], { keepdims })
        : r.graph.op(op, [r.value(x)], { axes, keepdims });
    return r.tensor(name, shape, x.dtype);
  };
}

function fill(r: Recorder, shape: number[], value: number, dtype: tf.DataType): Info {
  return r.tensor(r.graph.op('Expand', [scalar(r, value, dtype), r.graph.list(shape)]), shape, dtype);
}

function matMul(r: Recorder, { a, b, bias }: AB & { bias?: Info }, { transposeA, transposeB }: Transposes): Info {
  const batch = assertAndGetBroadcastShape(a.shape.slice(0, -2), b.shape.slice(0, -2));
  const size = [a.shape.at(transposeA ? -1 : -2)!, b.shape.at(transposeB ? -2 : -1)!];
  const added = bias ? [r.value(bias)] : [];
  if (sizeFromShape(batch) === 1) {
    const matrices = [a, b].map((x) => r.value(x, x.shape.slice(-2)));
    const name = r.graph.op('Gemm', [...matrices, ...added], { transA: +transposeA, transB: +transposeB });
    return view(r.tensor(name, size, 'float32'), [...batch, ...size]);
  }
  const operand = (x: Info, transposed: boolean): string => {
    const rank = x.shape.length;
    const perm = [...x.shape.keys()].with(-2, rank - 1).with(-1, rank - 2);
    return transposed ? r.graph.op('Transpose', [r.value(x)], { perm }) : r.value(x);
  };
  const product = r.graph.op('MatMul', [operand(a, transposeA), operand(b, transposeB)]);
  return r.tensor(bias ? r.graph.op('Add', [product, ...added]) : product, [...batch, ...size], 'float32');
}

function concat(r: Recorder, parts: Info[], axis: number): Info {
  const [at] = parseAxisParam(axis, parts[0].shape);
  const shapes = parts.map((part) => part.shape);
  const values = parts.map((part) => r.value(part));
  return r.tensor(r.graph.op('Concat', values, { axis: at }), computeOutShape(shapes, at), parts[0].dtype);
}

function split(r: Recorder, x: Info, sizes: number[], axis: number): Info[] {
  const names = r.graph.split(r.value(x), sizes, axis);
  return names.map((name, index) => r.tensor(name, x.shape.with(axis, sizes[index]), x.dtype));
}

/** For each TF.js kernel that models and their gradients use, the ONNX nodes that do the same. */
export const KERNELS: Record<string, Kernel> = {
  Abs: unary('Abs'),
  Exp: unary('Exp'),
  Log: unary('Log'),
  Neg: unary('Neg'),
  Relu: unary('Relu'),
  Sigmoid: unary('Sigmoid'),
  Softplus: unary('Softplus'),
  Sqrt: unary('Sqrt'),
  Tanh: unary('Tanh'),
  Rsqrt: unary((graph, x) => graph.op('Reciprocal', [graph.op('Sqrt', [x])])),
  Square: unary((graph, x) => graph.op('Mul', [x, x])),
  Step: (r, { x }: X, { alpha }: { alpha: number }) => {
    const step = r.graph.cast(r.graph.op('Greater', [r.value(x), r.graph.float(0)]), 'float32');
    const scaled = r.graph.op('Add', [r.graph.op('Mul', [step, r.graph.float(1 - alpha)]), r.graph.float(alpha)]);
    return r.tensor(alpha === 0 ? step : scaled, x.shape, 'float32');
  },
  Softmax: (r, { logits }: { logits: Info }) =>
    r.tensor(r.graph.op('Softmax', [r.value(logits)], { axis: -1 }), logits.shape, 'float32'),
  LogSoftmax: (r, { logits }: { logits: Info }) =>
    r.tensor(r.graph.op('LogSoftmax', [r.value(logits)], { axis: -1 }), logits.shape, 'float32'),
  Cast: (r, { x }: X, { dtype }: { dtype: tf.DataType }) =>
    dtype === x.dtype ? view(x, x.shape) : r.tensor(r.graph.cast(r.value(x), dtype as DataType), x.shape, dtype),

  Add: add,
  Sub: binary('Sub'),
  Multiply: binary('Mul'),
  RealDiv: binary('Div'),
  Pow: binary('Pow'),
  Maximum: binary('Max'),
  Minimum: binary('Min'),
  Equal: binary('Equal', 'bool'),
  Greater: binary('Greater', 'bool'),
  GreaterEqual: binary('GreaterOrEqual', 'bool'),
  Less: binary('Less', 'bool'),
  LessEqual: binary('LessOrEqual', 'bool'),
  Select: (r, { condition, t, e }: Record<string, Info>) =>
    r.tensor(r.graph.op('Where', [r.value(condition), r.value(t), r.value(e)]), t.shape, t.dtype),

  Sum: reduction('ReduceSum'),
  Mean: reduction('ReduceMean'),
  Max: reduction('ReduceMax'),

  BatchMatMul: matMul,
  _FusedMatMul: (r, inputs: AB & { bias?: Info }, attrs: Transposes & { activation: string }) => {
    if (attrs.activation !== 'linear') throw new Error('The onnx engine fuses only a bias into a matrix product.');
    return matMul(r, inputs, attrs);
  },

  Identity: (_, { x }: X) => view(x, x.shape),
  Reshape: (_, { x }: X, { shape }: { shape: number[] }) =>
    view(x, tf.util.inferFromImplicitShape(shape, sizeFromShape(x.shape))),
  ExpandDims: (_, { input }: { input: Info }, { dim }: { dim: number }) =>
    view(input, input.shape.toSpliced(dim < 0 ? input.shape.length + 1 + dim : dim, 0, 1)),
  Transpose: (r, { x }: X, { perm }: { perm: number[] }) => {
    const shape = perm.map((axis) => x.shape[axis]);
    return r.tensor(r.graph.op('Transpose', [r.value(x)], { perm }), shape, x.dtype);
  },
  Concat: (r, parts: Info[], { axis }: { axis: number }) => concat(r, parts, axis),
  Pack: (r, parts: Info[], { axis }: { axis: number }) => {
    const expanded = parts.map((part) => view(part, part.shape.toSpliced(axis, 0, 1)));
    return concat(r, expanded, axis);
  },
  SplitV: (r, { x }: X, attrs: { numOrSizeSplits: number | number[]; axis: number }) => {
    const [axis] = parseAxisParam(attrs.axis, x.shape);
    return split(r, x, prepareSplitSize(x, attrs.numOrSizeSplits, axis), axis);
  },
  Unpack: (r, { value }: { value: Info }, attrs: { axis: number }) => {
    const [axis] = parseAxisParam(attrs.axis, value.shape);
    const parts = split(r, value, new Array<number>(value.shape[axis]).fill(1), axis);
    return parts.map((part) => view(part, value.shape.toSpliced(axis, 1)));
  },
  Slice: (r, { x }: X, attrs: { begin: number[]; size: number[] }) => {
    const [begin, size] = tf.slice_util.parseSliceParams(x, attrs.begin, attrs.size);
    const end = begin.map((start, axis) => start + size[axis]);
    return r.tensor(r.graph.op('Slice', [r.value(x), r.graph.list(begin), r.graph.list(end)]), size, x.dtype);
  },
  PadV2: (r, { x }: X, { paddings, constantValue }: { paddings: [number, number][]; constantValue: number }) => {
    const pads = r.graph.list([...paddings.map(([before]) => before), ...paddings.map(([, after]) => after)]);
    const shape = x.shape.map((size, axis) => paddings[axis][0] + size + paddings[axis][1]);
    const padded = r.tensor(r.graph.op('Pad', [r.value(x), pads, scalar(r, constantValue, x.dtype)]), shape, x.dtype);
    const onlyAppends = constantValue === 0 && paddings.flat().every((count, at) => at === 1 || count === 0);
    return onlyAppends ? sparse(r, padded, addendsOf(r, x)) : padded;
  },
  Tile: (r, { x }: X, { reps }: { reps: number[] }) => {
    const shape = x.shape.map((size, axis) => size * reps[axis]);
    return r.tensor(r.graph.op('Tile', [r.value(x), r.graph.list(reps)]), shape, x.dtype);
  },

  Fill: (r, _, { shape, value, dtype }: { shape: number[]; value: number; dtype?: tf.DataType }) =>
    fill(r, shape, value, dtype ?? 'float32'),
  ZerosLike: (r, { x }: X) => fill(r, x.shape, 0, x.dtype),
  OnesLike: (r, { x }: X) => fill(r, x.shape, 1, x.dtype),
  OneHot: (r, { indices }: { indices: Info }, attrs: { depth: number; dtype: tf.DataType }) => {
    const classes = r.graph.constant(Int32Array.from({ length: attrs.depth }, (_, index) => index));
    const hot = r.graph.op('Equal', [r.value(indices, [...indices.shape, 1]), classes]);
    return r.tensor(r.graph.cast(hot, attrs.dtype as DataType), [...indices.shape, attrs.depth], attrs.dtype);
  },

  GatherV2: (r, { x, indices }: X & { indices: Info }, attrs: { axis: number; batchDims?: number }) => {
    if (attrs.batchDims) throw new Error('The onnx engine does not gather with batch dimensions.');
    const [axis] = parseAxisParam(attrs.axis, x.shape);
    const name = r.graph.op('Gather', [r.value(x), r.value(indices)], { axis });
    return r.tensor(name, x.shape.toSpliced(axis, 1, ...indices.shape), x.dtype);
  },
  ScatterNd: (r, { indices, updates }: Record<string, Info>, { shape }: { shape: number[] }) => {
    if (indices.shape.at(-1) !== 1) throw new Error('The onnx engine scatters only along the first axis.');
    const [count, width] = [sizeFromShape(indices.shape), sizeFromShape(shape.slice(1))];
    const zeros = r.value(fill(r, [shape[0], width], 0, updates.dtype));
    const ids = r.value(indices, [count, 1]);
    // ONNX Runtime's ScatterND is many times the faster, but lets its threads race on repeated indices.
    const [op, places] = r.serial
      ? ['ScatterND', r.graph.cast(ids, 'int64')]
      : ['ScatterElements', r.graph.op('Expand', [ids, r.graph.list([count, width])])];
    const name = r.graph.op(op, [zeros, places, r.value(updates, [count, width])], { reduction: 'add' });
    const sum = view(r.tensor(name, [shape[0], width], updates.dtype), shape);
    return sparse(r, sum, [{ rows: updates, ids: indices }]);
  },
};
