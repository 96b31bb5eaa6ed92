// Tier 0: the read-only catalog, for developers outside any tenant.
import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { z } from 'zod';
import { requireKnownSite } from '../../api/mcp/sites.ts';
import { onlyPost, type Surface, serveMcp } from '../../api/mcp/transport.ts';
import { problemHandler, refuseUnreadable } from '../../api/problems.ts';
import type { Logger } from '../../core/logger.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError, type ErrorCode } from '../../values/errors.ts';
import { describeIssues, type JsonObject, parseJsonObject } from '../../values/json.ts';
import { cleanText, clip } from '../../values/text.ts';
import { documentsIn } from '../documents/evidence.ts';
import type { DocumentReader } from '../documents/port.ts';
import { DOCUMENT_READS } from '../documents/reads.ts';
import type { Meter, Verdict } from './meter.ts';

const BODY_BYTES = 4096;
const CATALOG = new Map(Object.entries(DOCUMENT_READS));

const REFUSALS: Record<Exclude<Verdict, 'admitted'>, [ErrorCode, string]> = {
  revoked: ['unauthenticated', 'Send a valid developer key as Authorization: Bearer <key>'],
  suspended: ['key_suspended', 'This key is suspended for scraping or enumeration. Ask its issuer to reinstate it'],
  quota_exceeded: ['quota_exceeded', "This key has used up the month's calls"],
  rate_limited: ['rate_limited', "This key has used up the minute's calls"],
};

interface Services {
  documents: DocumentReader;
  meter: Meter;
  logger: Logger;
}

export function buildPublicApp(services: Services): FastifyInstance {
  const onProblem = problemHandler(services.logger);
  const app = Fastify({
    bodyLimit: BODY_BYTES,
    requestTimeout: 30_000,
    frameworkErrors: onProblem,
    clientErrorHandler: refuseUnreadable,
  });
  app.setErrorHandler(onProblem);
  app.setNotFoundHandler(() => {
    throw new BridleError('not_found', 'This server has only GET /v1/tools, POST /v1/tools/:name and POST /mcp');
  });
  // The body stays text until the call is admitted, so that a malformed one is metered and audited too.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'string' }, (_, text, done) => done(null, text));

  const items = [...CATALOG].map(([name, { description, input }]) => ({
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: 'input' }) as JsonObject,
  }));
  app.get('/healthz', () => ({ ok: true }));
  app.get('/v1/tools', () => ({ items, next: null }));
  app.post<{ Params: { name: string }; Body?: string }>('/v1/tools/:name', ({ params, body = '' }, reply) =>
    call(services, reply, cleanText(params.name), body),
  );
  for (const url of ['/mcp', '/mcp/tier_0_public']) {
    app.route({ method: ['GET', 'DELETE'], url, handler: onlyPost });
    app.post<{ Body?: string }>(url, async (request, reply) => {
      // It is meant to be reached under any name, and a request has no right but that of its key.
      requireKnownSite(request, { hosts: null, origins: [] });
      const message = parseJsonObject(request.body ?? '');
      if (!message.ok) throw new BridleError('invalid_request', `body: ${message.problem}`);
      const surface: Surface = {
        tools: () => items.map((item) => ({ ...item, annotations: { readOnlyHint: true } })),
        call: async (name, args) => ({
          text: JSON.stringify(await call(services, reply, name, JSON.stringify(args))),
          isError: false,
        }),
      };
      await serveMcp(reply, message.value, surface, services.logger);
    });
  }
  return app;
}

async function call({ documents, meter }: Services, reply: FastifyReply, tool: string, body: string) {
  const key = /^Bearer +(\S+)$/i.exec(reply.request.headers.authorization ?? '')?.[1];
  const meteredAs = CATALOG.has(tool) ? tool : 'unknown';
  const counted = key && (await meter.count(key, { tool, args: clip(cleanText(body), 1000), meteredAs }));
  if (!counted) throw new BridleError(...REFUSALS.revoked);
  const { callId, verdict, retryAfterSeconds } = counted;
  if (retryAfterSeconds !== null) reply.header('retry-after', retryAfterSeconds);
  if (verdict !== 'admitted') throw new BridleError(...REFUSALS[verdict]);

  const [end] = await Promise.allSettled([run(documents, tool, body)]);
  const status = await meter.settle(callId, {
    outcome: end.status === 'fulfilled' ? 'ok' : end.reason instanceof BridleError ? end.reason.code : 'internal',
    documents: end.status === 'fulfilled' ? documentsIn(end.value).map((shown) => shown.key) : [],
    probe: end.status === 'rejected' && isProbe(end.reason) ? digestOf([tool, body]) : null,
  });
  if (status !== 'active') throw new BridleError(...REFUSALS[status]);
  if (end.status === 'rejected') throw end.reason;
  return end.value;
}

class UnknownArgument extends BridleError {}

/** A request for a document, a tool or an argument that the catalog does not have. */
function isProbe(error: unknown): boolean {
  return error instanceof UnknownArgument || (error instanceof BridleError && error.code === 'not_found');
}

async function run(documents: DocumentReader, tool: string, body: string): Promise<object> {
  const read = CATALOG.get(tool);
  if (!read) throw new BridleError('not_found', `The public catalog has only ${[...CATALOG.keys()].join(', ')}`);
  const json = parseJsonObject(body);
  if (!json.ok) throw new BridleError('invalid_request', `body: ${json.problem}`);
  const { data, error } = read.input.safeParse(json.value);
  if (!error) return read.run(data, documents);
  const Refusal = error.issues.some(({ code }) => code === 'unrecognized_keys') ? UnknownArgument : BridleError;
  throw new Refusal('invalid_request', describeIssues(error.issues));
}
