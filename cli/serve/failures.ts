import type { FastifyError, FastifyReply } from 'fastify';
import { TstError } from '../../runtime/src/errors.js';
import { figure } from '../../train/data/wording.js';
import { Abandoned } from './batcher.js';

/** A request that is turned down with this status. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

const EXAMPLE = 'such as {"text": "It was awful.", "to": "positive"}';

function refusalFor(error: Error, maxBody: number): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof TstError && error.code === 'usage') return new Refusal(400, error.message);
  if (error instanceof Abandoned) return new Refusal(400, 'The connection was closed.');
  const { code, statusCode = 500 } = error as FastifyError;
  switch (code) {
    case 'FST_ERR_CTP_BODY_TOO_LARGE':
      return new Refusal(413, `The body is over ${figure(maxBody)} bytes. Send less at a time, or raise --max-body.`);
    // Any web page may post other types to a loopback port without asking.
    case 'FST_ERR_CTP_INVALID_MEDIA_TYPE':
      return new Refusal(400, 'Send the header "Content-Type: application/json".');
    case 'FST_ERR_CTP_EMPTY_JSON_BODY':
    case 'FST_ERR_CTP_INVALID_JSON_BODY':
    case 'ERR_ENCODING_INVALID_ENCODED_DATA':
      return new Refusal(400, `The body is not JSON in UTF-8. Send an object, ${EXAMPLE}.`);
  }
  if (statusCode < 500) return new Refusal(statusCode, error.message);
  console.error(error);
  return new Refusal(500, 'The server failed. Its standard error has the cause.');
}

/** Every failure is answered as `{ "error": MESSAGE }`. */
export function sendFailure(reply: FastifyReply, error: unknown, maxBody: number): void {
  const { status, message, headers } = refusalFor(error as Error, maxBody);
  void reply.code(status).headers(headers).type('application/json; charset=utf-8').send({ error: message });
}
