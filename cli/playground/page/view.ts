import type { Edit } from '../../../runtime/src/text/edits.js';
import { byId, element } from './dom.js';
import type { Answer, Job } from './messages.js';

const DEVICES: Record<string, string> = { wasm: 'WebAssembly', webgpu: 'WebGPU' };

const percent = (share: number): string => `${Math.round(100 * share)}%`;

/** The highlight covers the words, and not the spaces that come or go with them. */
function change(tag: 'del' | 'ins', text: string): Node {
  const words = text.trim();
  const start = text.indexOf(words);
  return element(tag, {}, text.slice(0, start), element('span', {}, words), text.slice(start + words.length));
}

function marked(input: string, edits: readonly Edit[]): (Node | string)[] {
  const parts: (Node | string)[] = [];
  let from = 0;
  for (const { start, end, text } of edits) {
    parts.push(input.slice(from, start));
    if (end > start) parts.push(change('del', input.slice(start, end)));
    if (text) parts.push(change('ins', text));
    from = end;
  }
  return [...parts, input.slice(from)];
}

function setState(state: 'loading' | 'ready' | 'failed', status: string): void {
  document.body.dataset.state = state;
  byId('status').textContent = status;
}

/** `share` is how much of the bundle has come. ONNX Runtime's own download, which follows, reports nothing. */
export function showLoading(share: number): void {
  const bar = byId<HTMLProgressElement>('progress');
  if (share < 1) bar.value = share;
  else bar.removeAttribute('value');
  setState('loading', share < 1 ? 'Loading the model…' : 'Starting ONNX Runtime…');
}

export function showError(message: string): void {
  byId('error').textContent = message;
  setState('failed', '');
}

export function showAnswer({ text, options }: Job, { result, device, fallbacks, milliseconds }: Answer): void {
  const { edits, confidence, alternatives = [] } = result;
  const blank = text.trim() === '';
  byId('error').textContent = '';
  byId('output').replaceChildren(...marked(text, edits));
  byId('confidence').textContent = blank ? '–' : `${percent(confidence)} ${options.to}`;
  byId('device-used').textContent = DEVICES[device];
  byId('time').textContent = blank ? '–' : `${Math.max(1, Math.round(milliseconds))} ms`;
  const others = alternatives
    .slice(1)
    .map((other) =>
      element('li', {}, element('p', {}, ...marked(text, other.edits)), element('span', {}, percent(other.confidence))),
    );
  byId('alternatives').replaceChildren(...others);
  byId('others').hidden = others.length === 0;
  const changes = edits.length === 1 ? '1 edit.' : `${edits.length || 'No'} edits.`;
  setState('ready', [blank ? 'Type something to rewrite.' : changes, ...fallbacks].join(' '));
}
