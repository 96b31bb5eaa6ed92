// The OpenAPI document, made from the routes' own schemas.
import swagger from '@fastify/swagger';
import type { FastifyContextConfig, FastifySchema } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { problem } from '../core/types/resources.ts';
import { jsonObject } from '../values/json.ts';
import type { App } from './context.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** What the document says of the route, and Fastify must not enforce: its handler reads or writes these itself. */
    documented?: FastifySchema;
  }
}

const SECURITY_SCHEMES = {
  key: { type: 'http', scheme: 'bearer', description: 'An API key, or a token of a configured OIDC issuer' },
  customerToken: { type: 'http', scheme: 'bearer', description: 'Minted for one customer session' },
} as const;

const FAILURE = { description: 'A problem', content: { 'application/problem+json': { schema: problem } } };

/** OpenAPI 3.1 has no way to describe the events of a stream. */
export const EVENT_STREAM = { 'text/event-stream': { schema: z.unknown() } };

export const jsonOrStream = (schema: z.ZodType) => ({ content: { 'application/json': { schema }, ...EVENT_STREAM } });

export const rpcRequest = z.looseObject({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.string(), z.int()]).optional(),
  method: z.string(),
  params: jsonObject.optional(),
});

export const rpcAnswer = z.looseObject({
  jsonrpc: z.literal('2.0'),
  result: jsonObject.optional(),
  error: z.looseObject({ code: z.int(), message: z.string() }).optional(),
});

export async function describeRoutes(app: App): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Bridle', version: '1' },
      components: { securitySchemes: SECURITY_SCHEMES },
    },
    transform(input) {
      const { access, documented } = input.route.config ?? {};
      const response = { default: FAILURE, ...(input.schema.response as object), ...(documented?.response as object) };
      return jsonSchemaTransform({ ...input, schema: { ...input.schema, ...whoMay(access), ...documented, response } });
    },
  });
  const config = { access: 'public', rateLimit: false } as const;
  app.get('/openapi.json', { config, schema: { hide: true } }, () => app.swagger());
}

function whoMay(access: FastifyContextConfig['access']): FastifySchema {
  if (access === 'public') return {};
  if (access === 'customer') return { description: 'Only a customer token.', security: [{ customerToken: [] }] };
  return { description: `Roles: ${[...(access ?? []), 'admin'].join(', ')}.`, security: [{ key: [] }] };
}
