import { byId, element, offer } from './dom.js';
import { EXAMPLES } from './examples.js';
import type { Job, ModelEntry, Reply } from './messages.js';
import { showAnswer, showError, showLoading } from './view.js';

/** The pause in typing, in milliseconds, after which the text is rewritten. */
const PAUSE = 120;

const form = byId<HTMLFormElement>('form');
const input = byId<HTMLTextAreaElement>('input');
const worker = new Worker('worker.js', { type: 'module' });
let models: ModelEntry[] = [];
let job: Job | undefined;
let rewritten = '';
let timer: number | undefined;

const field = (name: string): string => String(new FormData(form).get(name) ?? '');
const model = (): ModelEntry => models[Number(field('model'))];
const target = (): string => model().targets[Number(field('to'))];

function rewrite(): void {
  clearTimeout(timer);
  const { url } = model();
  const device = field('device') as Job['device'];
  if (url !== job?.url || device !== job.device) showLoading(0);
  const options = {
    to: target(),
    strength: Number(field('strength')),
    keep: field('keep')
      .split(',')
      .map((term) => term.trim())
      .filter(Boolean),
    force: field('force') !== '',
    alternatives: field('search') ? 4 : undefined,
  };
  job = { id: (job?.id ?? 0) + 1, url, device, text: input.value, options };
  worker.postMessage(job);
}

/** Offers the examples of the chosen style. The first replaces an earlier example, but never the user's own text. */
function offerExamples(): void {
  const examples = EXAMPLES.get(target()) ?? [];
  const use = (text: string) => (): void => {
    input.value = text;
    rewrite();
  };
  byId('examples').replaceChildren(
    ...examples.map((text) => element('button', { type: 'button', title: text, onclick: use(text) }, text)),
  );
  const untouched = input.value === '' || [...EXAMPLES.values()].flat().includes(input.value);
  if (untouched) input.value = examples[0] ?? '';
}

function offerTargets(): void {
  const { targets } = model();
  offer('to', targets, Math.max(0, targets.indexOf('positive')));
  offerExamples();
}

async function copy(): Promise<void> {
  try {
    await navigator.clipboard.writeText(rewritten);
    byId('status').textContent = 'Copied.';
  } catch {
    byId('status').textContent = 'The browser did not allow copying. Select the text instead.';
  }
}

worker.onerror = () => showError('The worker did not start. Check that worker.js is served beside this page.');
worker.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
  if (reply.id !== job?.id) return;
  if ('error' in reply) showError(reply.error);
  else if ('downloaded' in reply) showLoading(reply.downloaded);
  else {
    rewritten = reply.answer.result.text;
    showAnswer(job, reply.answer);
  }
};

try {
  models = await (await fetch('models.json', { cache: 'no-cache' })).json();
  const names = models.map(({ name }) => name);
  offer('model', names, Math.max(0, names.indexOf('sentiment')));
  offerTargets();
  form.addEventListener('input', (event) => {
    const { name } = event.target as HTMLInputElement;
    if (name === 'model') offerTargets();
    if (name === 'to') offerExamples();
    clearTimeout(timer);
    timer = window.setTimeout(rewrite, PAUSE);
  });
  form.addEventListener('submit', (event) => event.preventDefault());
  byId('copy').addEventListener('click', copy);
  rewrite();
} catch {
  showError('No models were found. Check that models.json is served beside this page, over HTTP.');
}
