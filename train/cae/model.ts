// CAE's parts put together: the autoencoders, and between their latents two generators and two discriminators.
import * as tf from '@tensorflow/tfjs-core';
import type { Values } from '../../runtime/src/decode/graph.js';
import type { Tensors } from '../engine/engine.js';
import type { GraphFunction, ModelSize, Rewriter } from '../method.js';
import { wordLogits } from '../nn/cross-entropy.js';
import { dense } from '../nn/layers.js';
import { denseWeights, zeros } from '../nn/weights.js';
import type { Random } from '../random.js';
import { autoencoderWeights, decodeStep, encode, enlarge, latentSize, normalise, outputLayer } from './autoencoder.js';
import { hasGenerators, type CaeSettings } from './settings.js';

/** The prefixes of each part's weights. A style's number follows, but for a shared autoencoder. */
export const [AUTOENCODER, GENERATOR, DISCRIMINATOR] = ['autoencoder', 'generator', 'discriminator'];
export const STYLES = [0, 1];

export function caeWeights(settings: CaeSettings, { words }: ModelSize, random: Random): Values {
  const Z = latentSize(settings);
  // Two autoencoders start from the same weights, so that their latents begin with one geometry.
  const autoencoder = Object.entries(autoencoderWeights(settings, words, random));
  const weights: Values = {};
  for (const style of settings.shared ? [''] : STYLES) {
    for (const [name, { dims, data }] of autoencoder)
      weights[`${AUTOENCODER}${style}.${name}`] = { dims, data: data.slice() };
  }
  for (const style of hasGenerators(settings) ? STYLES : []) {
    const [generator, discriminator] = [GENERATOR + style, DISCRIMINATOR + style];
    Object.assign(
      weights,
      denseWeights(random, `${generator}.hidden`, Z, Z),
      settings.residual
        ? { [`${generator}.change.kernel`]: zeros([Z, Z]), [`${generator}.change.bias`]: zeros([Z]) }
        : denseWeights(random, `${generator}.output`, Z, Z),
      denseWeights(random, `${discriminator}.hidden`, Z, Z),
      denseWeights(random, `${discriminator}.output`, Z, 1),
    );
  }
  return weights;
}

/** The weights of one shared autoencoder, or of each style's, under the names that autoencoder.ts uses. */
export function autoencoders(w: Tensors): Tensors[] {
  const under = (prefix: string): Tensors =>
    Object.fromEntries(
      Object.entries(w).flatMap(([name, value]) =>
        name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
      ),
    );
  return (`${AUTOENCODER}.embedding` in w ? [''] : STYLES).map((style) => under(`${AUTOENCODER}${style}.`));
}

/** Equation 3: the generator that leads into the style `target`. [B, Z] -> [B, Z] */
export function generate(w: Tensors, target: number, latent: tf.Tensor): tf.Tensor {
  const [name, x] = [GENERATOR + target, enlarge(latent)];
  const hidden = tf.relu(dense(w, `${name}.hidden`, x));
  const isResidual = `${name}.change.kernel` in w;
  return normalise(isResidual ? tf.add(x, dense(w, `${name}.change`, hidden)) : dense(w, `${name}.output`, hidden));
}

/** The logit of the chance that each latent is a real one of the style. [B, Z] -> [B, 1] */
export function discriminate(w: Tensors, style: number, latent: tf.Tensor): tf.Tensor {
  const hidden = tf.tanh(dense(w, `${DISCRIMINATOR}${style}.hidden`, enlarge(latent)));
  return dense(w, `${DISCRIMINATOR}${style}.output`, hidden);
}

/** Takes each row from the result of its own style. A single result serves both. style [B], results [B, ...] */
function ofStyle(style: tf.Tensor, [first, second]: Tensors[]): Tensors {
  if (!second) return first;
  const isSecond = tf.expandDims(tf.cast(style, 'float32'), 1);
  const pick = (name: string): tf.Tensor =>
    tf.add(tf.mul(first[name], tf.sub(1, isSecond)), tf.mul(second[name], isSecond));
  return Object.fromEntries(Object.keys(first).map((name) => [name, pick(name)]));
}

/** Equation 10, as the runtime drives it. */
export function caeRewriter(settings: CaeSettings): Rewriter {
  const generator: GraphFunction = {
    inputs: ['memory', 'target'],
    run: (w, { memory, target }) =>
      ofStyle(
        target,
        STYLES.map((style) => ({ latent: generate(w, style, memory) })),
      ),
  };
  return {
    copy: false,
    needsSource: true,
    encoder: {
      inputs: ['tokens', 'lengths', 'source'],
      run(w, { tokens, lengths, source }): Tensors {
        const results = autoencoders(w).map((own) => ({ latent: encode(own, { tokens, lengths, style: source }) }));
        const state = tf.zeros([tokens.shape[0], 2 * settings.hidden]);
        return { [hasGenerators(settings) ? 'memory' : 'latent']: ofStyle(source, results).latent, state };
      },
    },
    generator: hasGenerators(settings) ? generator : undefined,
    decoder: {
      inputs: ['previous', 'target', 'latent', 'state'],
      run: (w, inputs) =>
        ofStyle(
          inputs.target,
          autoencoders(w).map((own) => decodeStep(own, { ...inputs, style: inputs.target })),
        ),
    },
    words: {
      inputs: ['features', 'target'],
      run(w, { features, target }): Tensors {
        const { logits } = ofStyle(
          target,
          autoencoders(w).map((own) => ({ logits: wordLogits(features, ...outputLayer(own)) })),
        );
        return { logits: tf.logSoftmax(logits) };
      },
    },
  };
}
