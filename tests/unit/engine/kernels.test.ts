// Each kernel that the tracer knows, on both engines, against eager TF.js.
import * as tf from '@tensorflow/tfjs-core';
import { expect, it, vi } from 'vitest';
import { ints } from '../../../runtime/src/decode/graph.js';
import { KERNELS } from '../../../train/engine/kernels.js';
import { openOnnx, SHAPES_KEPT } from '../../../train/engine/onnx.js';
import { trace } from '../../../train/engine/trace.js';
import { logSoftmax } from '../../../train/nn/cross-entropy.js';
import { uniform, zeros } from '../../../train/nn/weights.js';
import { Random } from '../../../train/random.js';
import { compute, describeEngines, eager, expectClose } from '../../support/eager.js';

const random = new Random('kernels');
const INPUTS = {
  x: uniform(random, [2, 3, 4], 2),
  y: uniform(random, [2, 3, 4], 2),
  m: uniform(random, [3, 4], 2),
  row: uniform(random, [4], 2),
  ids: ints([2, 0, 2, 1], [2, 2]),
  pair: ints([2, 1]),
};

const positive = (x) => tf.add(tf.abs(x), 0.1);
const unary =
  (op) =>
  ({ x }) => [op(x), op(tf.mul(x, 50))];
const broadcast =
  (op) =>
  ({ x, y, row }) => [op(x, y), op(x, row), op(0.5, x)];
const arithmetic = (op) => (inputs) => [...broadcast(op)(inputs), op(inputs.ids, inputs.pair)];
const comparison = (op) => (inputs) => arithmetic(op)(inputs).map((flags) => tf.cast(flags, 'float32'));
const reduction =
  (op) =>
  ({ x }) => [op(x), op(x, 1), op(x, -1, true), op(x, [0, 2]), op(tf.expandDims(x), 0)];
const transposes = (of) => [false, true].flatMap((a) => [false, true].map((b) => of(a, b)));
const turned = (x, turn) => (turn ? tf.transpose(x, x.rank === 2 ? [1, 0] : [0, 2, 1]) : x);

const CASES = {
  Abs: unary(tf.abs),
  Exp: ({ x }) => [tf.exp(x)],
  Log: unary((x) => tf.log(positive(x))),
  Neg: unary(tf.neg),
  Relu: unary(tf.relu),
  Sigmoid: unary(tf.sigmoid),
  Softplus: unary(tf.softplus),
  Sqrt: unary((x) => tf.sqrt(positive(x))),
  Tanh: unary(tf.tanh),
  Rsqrt: unary((x) => tf.rsqrt(positive(x))),
  Square: unary(tf.square),
  Step: ({ x }) => [tf.step(x), tf.step(tf.relu(x)), tf.step(x, 0.25)],
  Softmax: unary(tf.softmax),
  LogSoftmax: unary(logSoftmax),
  Cast: ({ x, ids }) => [tf.cast(ids, 'float32'), tf.cast(x, 'int32'), tf.cast(x, 'float32')],
  Add: arithmetic(tf.add),
  Sub: arithmetic(tf.sub),
  Multiply: arithmetic(tf.mul),
  RealDiv: broadcast(tf.div),
  Pow: broadcast((base, exponent) => tf.pow(positive(base), exponent)),
  Maximum: arithmetic(tf.maximum),
  Minimum: arithmetic(tf.minimum),
  Equal: comparison(tf.equal),
  Greater: comparison(tf.greater),
  GreaterEqual: comparison(tf.greaterEqual),
  Less: comparison(tf.less),
  LessEqual: comparison(tf.lessEqual),
  Select: ({ x, y, ids, pair }) => [tf.where(tf.less(x, y), x, y), tf.where(tf.less(ids, pair), ids, tf.add(ids, ids))],
  Sum: reduction(tf.sum),
  Mean: reduction(tf.mean),
  Max: reduction(tf.max),
  BatchMatMul: ({ x, y, m }) => [
    ...transposes((a, b) => tf.matMul(turned(x, a), turned(y, !b), a, b)),
    ...transposes((a, b) => tf.matMul(turned(m, a), turned(tf.square(m), !b), a, b)),
  ],
  _FusedMatMul: ({ m, row }) =>
    transposes((a, b) =>
      tf.fused.matMul({ a: turned(m, !a), b: turned(tf.square(m), b), bias: row, transposeA: a, transposeB: b }),
    ),
  Identity: ({ x }) => [tf.clone(x)],
  Reshape: ({ x, row }) => [tf.reshape(x, [4, -1]), tf.add(tf.reshape(x, [4, 6]), tf.reshape(row, [4, 1]))],
  ExpandDims: ({ x }) => [0, 2, -1].map((axis) => tf.expandDims(x, axis)),
  Transpose: ({ x, ids }) => [tf.transpose(x, [2, 0, 1]), tf.transpose(ids)],
  Concat: ({ x, y }) => [0, 1, -1].map((axis) => tf.concat([x, y, x], axis)),
  Pack: ({ x, y }) => [0, 2].map((axis) => tf.stack([x, y], axis)),
  SplitV: ({ x }) => [...tf.split(x, 2, 2), ...tf.split(x, [1, 2], 1)],
  Unpack: ({ x }) => [...tf.unstack(x), ...tf.unstack(x, 1)],
  Slice: ({ x }) => [tf.slice(x, [1, 0, 1], [1, 2, 2]), tf.slice(x, [0, 1, 0], [-1, -1, 3])],
  PadV2: ({ m }) =>
    [0, 7].map((value) =>
      tf.pad(
        m,
        [
          [1, 0],
          [2, 3],
        ],
        value,
      ),
    ),
  Tile: ({ m }) => [tf.tile(m, [2, 3])],
  Fill: () => [tf.fill([2, 3], 1.5), tf.fill([2], 4, 'int32')],
  ZerosLike: ({ x, ids }) => [tf.zerosLike(x), tf.zerosLike(ids)],
  OnesLike: ({ x, ids }) => [tf.onesLike(x), tf.onesLike(ids)],
  OneHot: ({ ids }) => [tf.oneHot(ids, 4)],
  GatherV2: ({ x, m, ids, pair }) => [tf.gather(m, tf.reshape(ids, [-1])), tf.gather(x, pair, 1)],
  ScatterNd: ({ m, row, ids }) => [
    tf.scatterND(tf.reshape(ids, [4, 1]), tf.transpose(m), [5, 3]),
    tf.scatterND(tf.reshape(ids, [4, 1]), row, [3]),
  ],
};

const outputsOf = (name) => (_, inputs) => ({ ...CASES[name](inputs) });

it.each(Object.keys(KERNELS))('has a case that reaches %s', (name) => {
  const spy = vi.spyOn(tf.getKernel(name, 'onnx-trace'), 'kernelFunc');
  trace((w, inputs) => ({ outputs: outputsOf(name)(w, inputs) }), {}, INPUTS);
  expect(spy).toHaveBeenCalled();
  spy.mockRestore();
});

describeEngines((engine) => {
  it.each(Object.keys(CASES))('computes %s as TF.js does', async (name) => {
    const [found, wanted] = [
      await compute(engine(), {}, outputsOf(name), INPUTS),
      await compute(eager, {}, outputsOf(name), INPUTS),
    ];
    expectClose(found, wanted, 1e-5);
  });
});

it("refuses to trace a function that reads a tensor's values", () => {
  expect(() => trace((_, { x }) => ({ outputs: { y: tf.scalar(x.dataSync()[0]) } }), {}, INPUTS)).toThrow(
    /must not read/,
  );
});

it('traces once for each shape, and forgets the shape that was used longest ago', async () => {
  const engine = openOnnx({ threads: 1 });
  const traced = [];
  const run = engine.store({}).compile((_, { x }) => (traced.push(x.size), { outputs: { y: tf.neg(x) } }));
  const sizes = Array.from({ length: SHAPES_KEPT + 1 }, (_, at) => at + 1);
  for (const size of [...sizes.slice(0, -1), 1, sizes.at(-1), 1, 2]) await run({ x: zeros([size]) });
  await engine.dispose();
  expect(traced).toEqual([...sizes, 2]);
});
