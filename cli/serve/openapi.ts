import { z } from 'zod';
import { packageVersion } from '../version.js';
import * as schemas from './schemas.js';

const json = (schema: object): object => ({ content: { 'application/json': { schema } } });
const named = (name: keyof typeof schemas): object => ({ $ref: `#/components/schemas/${name}` });

const FAILURES = {
  400: 'The body is not JSON, or a field is wrong.',
  401: 'The bearer token is missing or wrong.',
  413: 'The body, or its list of texts, is over the limit.',
  429: 'The queue is full. Try again after the seconds in Retry-After.',
  500: 'The model failed twice on this request.',
  503: 'The server is stopping.',
};

/** The service in OpenAPI 3.1. */
export function openApi(needsToken: boolean): object {
  const responses = (description: string, schema: object, failures: string[]): object => ({
    200: { description, ...json(schema) },
    ...Object.fromEntries(
      Object.entries(FAILURES)
        .filter(([status]) => failures.includes(status) && (needsToken || status !== '401'))
        .map(([status, description]) => [status, { description, ...json(named('failure')) }]),
    ),
  });
  const post = (operationId: string, summary: string, request: object, result: object): object => ({
    post: {
      operationId,
      summary,
      requestBody: { required: true, ...json(request) },
      responses: responses(
        'A result for each text.',
        { oneOf: [result, { type: 'array', items: result }] },
        Object.keys(FAILURES),
      ),
    },
  });
  const get = (operationId: string, summary: string, result: object, failures: string[]): object => ({
    operationId,
    summary,
    responses: responses(summary, result, failures),
  });

  return {
    openapi: '3.1.0',
    info: { title: 'tst', description: 'Rewrites text from one style into another.', version: packageVersion },
    security: needsToken ? [{ token: [] }] : [],
    paths: {
      '/transfer': post(
        'transfer',
        'Rewrite text in another style.',
        named('transferRequest'),
        named('transferResult'),
      ),
      '/classify': post('classify', "Tell a text's style.", named('classifyRequest'), named('classification')),
      '/models': { get: get('models', 'The models that are served.', named('modelList'), ['401', '503']) },
      '/health': { get: { ...get('health', "The server's load.", named('health'), ['503']), security: [] } },
    },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: Object.fromEntries(
        Object.entries(schemas).map(([name, schema]) => [
          name,
          { ...z.toJSONSchema(schema, { io: 'input' }), $schema: undefined },
        ]),
      ),
    },
  };
}
