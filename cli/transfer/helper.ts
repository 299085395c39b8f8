// One of the pool's other processes.
import { answerCalls } from '../child.js';
import type { HelperCall } from './pool.js';
import { openLocal, type Transferrer } from './transferrer.js';

let local: Transferrer;

answerCalls(async (call: HelperCall) => {
  if ('texts' in call) return local.transfer(call.texts);
  local = await openLocal(call.job);
  return [];
});
