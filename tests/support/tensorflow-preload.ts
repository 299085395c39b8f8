import { tensorflowEnvironment } from '../../train/engine/tensorflow-install.js';

/** Vitest's global set-up: test processes inherit this environment, and so can load libtensorflow. */
export default function setup(): void {
  Object.assign(process.env, tensorflowEnvironment());
}
