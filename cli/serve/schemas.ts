// The service's bodies. Requests are checked against these, and the OpenAPI description is made from them.
import { z } from 'zod';

const width = z.int().min(1).max(64);
const probability = z.number().min(0).max(1);
const offset = z.int().min(0);

export const classifyRequest = z.strictObject({
  text: z
    .union([z.string(), z.array(z.string())], 'Give a string or a list of strings')
    .describe('One text, or a list. A list is answered with a list, in order.'),
  model: z.string().optional().describe('A name from /models. It can be left out when only one model fits.'),
});

export const transferRequest = classifyRequest.extend({
  to: z.string().optional().describe('The style to write. It can be left out when the model writes only one.'),
  from: z.string().optional().describe("The text's style. Without it, the bundled classifier decides."),
  force: z.boolean().optional().describe('Also rewrite sentences that already have the style.'),
  keep: z.array(z.string()).optional().describe('Words and phrases that must not change.'),
  strength: probability.optional().describe('How much to change. The default is 0.5, the model as trained.'),
  beam: width.optional().describe('Search this many rewrites of each sentence and rerank them. The default is 1.'),
  alternatives: width.optional().describe('Add up to this many distinct rewrites, best first.'),
});

const rewrite = z.object({
  text: z.string(),
  edits: z
    .array(z.object({ start: offset, end: offset, text: z.string() }))
    .describe('What turns the input into the text: sorted, not overlapping, in UTF-16 units of the input.'),
  confidence: probability.describe("The classifier's probability of the target style, in the lowest sentence."),
});

export const transferResult = rewrite.extend({ alternatives: z.array(rewrite).optional() });

const verdict = z.object({
  style: z.string(),
  confidence: probability,
  probabilities: z.record(z.string(), probability),
});

export const classification = verdict.extend({ sentences: z.array(verdict.extend({ start: offset, end: offset })) });

export const modelList = z.array(
  z.object({
    name: z.string(),
    method: z.string(),
    styles: z.array(z.string()),
    targets: z.array(z.string()).describe('The styles that the model writes.'),
    device: z.string(),
  }),
);

export const health = z.object({
  status: z.literal('ok'),
  pending: offset.describe('Texts that wait or are being worked on.'),
  texts: offset.describe('Texts answered since the start.'),
  batches: offset.describe('The batches that they were answered in.'),
  megabytes: offset.describe("Resident memory of the server and its models' processes."),
});

export const failure = z.object({ error: z.string().describe('The cause, and what to do.') });
