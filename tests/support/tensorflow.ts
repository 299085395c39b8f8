import { describe, it } from 'vitest';
import { findTensorflow, HOW_TO_SET_UP } from '../../train/engine/tensorflow-install.js';

/** A suite that needs the tensorflow engine. Without it, the suite is skipped with a message, but fails in CI. */
export function describeTensorflow(name: string, suite: () => void): void {
  const absent = `The tensorflow engine is not set up. ${HOW_TO_SET_UP}.`;
  describe(name, () => {
    if (findTensorflow()) return suite();
    it('needs the tensorflow engine', (context) => {
      if (process.env.CI) throw new Error(absent);
      console.warn(`Skipping "${name}". ${absent}`);
      context.skip(absent);
    });
  });
}
