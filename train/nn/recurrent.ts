// GRU and LSTM layers. Each takes its input already multiplied by the input weights, for all steps at once.
// Their gradients are written out, so that the recurrent weights' gradient is one large product and not one a step.
import * as tf from '@tensorflow/tfjs-core';

const oneMinus = (x: tf.Tensor): tf.Tensor => tf.sub(1, x);

/** The next state, then what the gradient needs. Gates are ordered z, r, n, and r applies after the product. */
function gruParts(x: tf.Tensor, state: tf.Tensor, recurrent: tf.Tensor): tf.Tensor[] {
  const [xz, xr, xn] = tf.split(x, 3, 1);
  const [hz, hr, hn] = tf.split(tf.matMul(state, recurrent), 3, 1);
  const z = tf.sigmoid(tf.add(xz, hz));
  const r = tf.sigmoid(tf.add(xr, hr));
  const reset = tf.mul(r, hn);
  const n = tf.tanh(tf.add(xn, reset));
  const kept = tf.mul(z, tf.sub(state, n));
  return [tf.add(n, kept), z, r, n, reset, kept];
}

/** One step: x [B, 3H], state [B, H], recurrent [H, 3H] -> [B, H] */
export function gruCell(x: tf.Tensor, state: tf.Tensor, recurrent: tf.Tensor): tf.Tensor {
  return gruParts(x, state, recurrent)[0];
}

/** xs [T, B, 3H], initial [B, H] -> the state after each step [T, B, H]. `reverse` reads from the last step. */
export function gru(xs: tf.Tensor, initial: tf.Tensor, recurrent: tf.Tensor, reverse = false): tf.Tensor {
  const ordered = <T>(steps: T[]): T[] => (reverse ? steps.toReversed() : steps);
  return tf.customGrad((_xs, _initial, _recurrent, save) => {
    const states = [initial];
    const saved: tf.Tensor[] = [];
    for (const x of ordered(tf.unstack(xs))) {
      const [next, ...parts] = gruParts(x, states.at(-1)!, recurrent);
      saved.push(states.at(-1)!, ...parts);
      states.push(next);
    }
    (save as tf.GradSaveFunc)([recurrent, ...saved]);

    const gradFunc = (dy: tf.Tensor, [weights, ...tensors]: tf.Tensor[]): tf.Tensor[] => {
      const [dxs, dProducts, befores]: tf.Tensor[][] = [[], [], []];
      const transposed = tf.transpose(weights);
      let carried: tf.Tensor | undefined;
      for (const dOutput of ordered(tf.unstack(dy)).reverse()) {
        const [before, z, r, n, reset, kept] = tensors.splice(-6);
        const dState = carried ? tf.add(dOutput, carried) : dOutput;
        const passed = tf.mul(dState, z);
        const taken = tf.sub(dState, passed);
        const dn = tf.mul(taken, oneMinus(tf.square(n)));
        const dz = tf.mul(taken, kept);
        const dhn = tf.mul(dn, r);
        const dr = tf.mul(tf.sub(dn, dhn), reset);
        const dProduct = tf.concat([dz, dr, dhn], 1);
        carried = tf.add(passed, tf.matMul(dProduct, transposed));
        dxs.unshift(tf.concat([dz, dr, dn], 1));
        dProducts.push(dProduct);
        befores.push(before);
      }
      return [tf.stack(ordered(dxs)), carried!, tf.matMul(tf.concat(befores), tf.concat(dProducts), true, false)];
    };
    return { value: tf.stack(ordered(states.slice(1))), gradFunc };
  })(xs, initial, recurrent);
}

/** Makes a GRU keep its state through padding, by holding its update gate open. xs [T, B, 3H], mask [T, B] */
export function skipPadding(xs: tf.Tensor, mask: tf.Tensor): tf.Tensor {
  const hidden = xs.shape[2]! / 3;
  const open = tf.tensor1d(new Float32Array(3 * hidden).fill(1e4, 0, hidden));
  return tf.add(xs, tf.mul(tf.expandDims(oneMinus(mask), 2), open));
}

/** The next state and cell, then what the gradient needs. Gates are ordered i, o, f, g, as in ONNX. */
function lstmParts(x: tf.Tensor, state: tf.Tensor, cell: tf.Tensor, recurrent: tf.Tensor): tf.Tensor[] {
  const gates = tf.split(tf.add(x, tf.matMul(state, recurrent)), 4, 1);
  const [i, o, f] = gates.slice(0, 3).map((gate) => tf.sigmoid(gate));
  const g = tf.tanh(gates[3]);
  const nextCell = tf.add(tf.mul(f, cell), tf.mul(i, g));
  const squashed = tf.tanh(nextCell);
  return [tf.mul(o, squashed), nextCell, i, o, f, g, squashed];
}

/** One step: x [B, 4H], state and cell [B, H], recurrent [H, 4H] -> the next state and cell */
export function lstmCell(x: tf.Tensor, state: tf.Tensor, cell: tf.Tensor, recurrent: tf.Tensor): tf.Tensor[] {
  return lstmParts(x, state, cell, recurrent).slice(0, 2);
}

/** xs [T, B, 4H], initial [B, H] -> the state after each step [T, B, H]. The cell starts at zero. */
export function lstm(xs: tf.Tensor, initial: tf.Tensor, recurrent: tf.Tensor): tf.Tensor {
  return tf.customGrad((_xs, _initial, _recurrent, save) => {
    const states = [initial];
    const saved: tf.Tensor[] = [];
    let cell = tf.zerosLike(initial);
    for (const x of tf.unstack(xs)) {
      const [next, nextCell, ...parts] = lstmParts(x, states.at(-1)!, cell, recurrent);
      saved.push(states.at(-1)!, cell, ...parts);
      states.push(next);
      cell = nextCell;
    }
    (save as tf.GradSaveFunc)([recurrent, ...saved]);

    const gradFunc = (dy: tf.Tensor, [weights, ...tensors]: tf.Tensor[]): tf.Tensor[] => {
      const [dxs, befores]: tf.Tensor[][] = [[], []];
      const transposed = tf.transpose(weights);
      let carried: { state: tf.Tensor; cell: tf.Tensor } | undefined;
      for (const dOutput of tf.unstack(dy).reverse()) {
        const [before, cellBefore, i, o, f, g, squashed] = tensors.splice(-7);
        const shown = tf.mul(carried ? tf.add(dOutput, carried.state) : dOutput, o);
        const throughOutput = tf.mul(shown, oneMinus(tf.square(squashed)));
        const dCell = carried ? tf.add(throughOutput, carried.cell) : throughOutput;
        const [written, remembered] = [tf.mul(dCell, i), tf.mul(dCell, f)];
        const di = tf.mul(tf.sub(written, tf.mul(written, i)), g);
        const dOut = tf.mul(tf.sub(shown, tf.mul(shown, o)), squashed);
        const df = tf.mul(tf.sub(remembered, tf.mul(remembered, f)), cellBefore);
        const dx = tf.concat([di, dOut, df, tf.mul(written, oneMinus(tf.square(g)))], 1);
        carried = { state: tf.matMul(dx, transposed), cell: remembered };
        dxs.unshift(dx);
        befores.unshift(before);
      }
      const dx = tf.concat(dxs);
      return [tf.reshape(dx, xs.shape), carried!.state, tf.matMul(tf.concat(befores), dx, true, false)];
    };
    return { value: tf.stack(states.slice(1)), gradFunc };
  })(xs, initial, recurrent);
}
