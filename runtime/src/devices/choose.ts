import { reasonOf } from '../checks.js';
import { TstError } from '../errors.js';
import type { Bundle } from '../load/bundle.js';
import type { Device, LoadOptions, Model } from '../types.js';
import type { Devices } from './backend.js';
import { openSessions, type Sessions } from './sessions.js';

export interface Placement {
  readonly sessions: Sessions;
  readonly device: Device;
  readonly fallbacks: Model['fallbacks'];
}

/** The devices to try, in order. One that this entry lacks is refused before anything is downloaded. */
export function candidates(devices: Devices, { device = 'auto' }: LoadOptions): readonly Device[] {
  if (device === 'auto') return devices.auto;
  const driver = devices.drivers[device];
  if (typeof driver === 'string') throw new TstError(`The device "${device}" is not available. ${driver}`, 'device');
  return [device];
}

/** Opens the bundle on the first device that takes it. When none does, the error gives each one's reason. */
export async function place(bundle: Bundle, devices: Devices, options: LoadOptions): Promise<Placement> {
  const fallbacks: { device: Device; reason: string }[] = [];
  const messages: string[] = [];
  let cause: unknown;
  for (const device of candidates(devices, options)) {
    const driver = devices.drivers[device];
    if (typeof driver === 'string') continue;
    options.signal?.throwIfAborted();
    try {
      return { sessions: await openSessions(bundle, await driver.start(options)), device, fallbacks };
    } catch (error) {
      const reason = reasonOf(error).trim();
      if (/protobuf parsing failed|No graph was found|invalid model/i.test(reason)) {
        const message = `One of the bundle's graphs is not valid ONNX (${reason}). Export the bundle again.`;
        throw new TstError(message, 'corrupt', { cause: error });
      }
      cause = error;
      fallbacks.push({ device, reason });
      messages.push(`The device "${device}" did not start (${reason}). ${driver.fix}`);
    }
  }
  throw new TstError(messages.join('\n'), 'device', { cause });
}
