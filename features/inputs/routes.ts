import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { actorUploader, customerUploader } from '../../api/attachments.ts';
import { type ApiServices, type App, idParams, STAFF } from '../../api/context.ts';
import { CUSTOMER_PREFIX } from '../../api/customer/cors.ts';
import { artifact, artifactHash } from '../../core/types/attachments.ts';
import { FILE_LIMITS } from '../../core/types/file-limits.ts';
import { MEDIA_TYPES } from '../../resources/media-types.ts';
import { readArtifact } from '../../store/artifacts.ts';
import { summaryOfSession } from '../../store/listings.ts';
import { BridleError } from '../../values/errors.ts';

/** Whatever a file holds, a browser neither runs it, guesses at its type, nor keeps a copy that outlasts an erasure. */
const SAFE_HEADERS = {
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; sandbox",
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

const upload: typeof import('./uploads.ts').upload = async (...args) => (await import('./uploads.ts')).upload(...args);

const CUSTOMER_UPLOADS_PER_MINUTE = 20;

const fileParams = idParams.extend({ hash: artifactHash });

const documented = { consumes: ['*/*'], body: z.string().meta({ format: 'binary' }) };

const uploading = {
  bodyLimit: FILE_LIMITS.bytes,
  schema: {
    summary: 'Upload a file for a message to attach. The body is its bytes, under its Content-Type',
    response: { 201: artifact },
  },
};

export function artifactRoutes(app: App, services: ApiServices): void {
  app.register(async (scope: App) => {
    // Beside the body, which the API's own hooks would take for JSON.
    const bodies = new WeakMap<FastifyRequest, Buffer>();
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser<Buffer>('*', { parseAs: 'buffer' }, (request, body, done) => {
      bodies.set(request, body);
      done(null);
    });
    const fileIn = (request: FastifyRequest) => ({
      content: bodies.get(request) ?? Buffer.alloc(0),
      contentType: request.headers['content-type'],
    });

    scope.post(
      '/v1/artifacts',
      { ...uploading, config: { access: ['operator'], documented } },
      async (request, reply) =>
        reply
          .code(201)
          .send(await upload(services, actorUploader(request.actor), fileIn(request), FILE_LIMITS.waiting.staff)),
    );

    const rateLimit = {
      max: CUSTOMER_UPLOADS_PER_MINUTE,
      timeWindow: 60_000,
      keyGenerator: ({ customer }: FastifyRequest) => customer.id,
    };
    scope.post(
      `${CUSTOMER_PREFIX}/artifacts`,
      { ...uploading, config: { access: 'customer', rateLimit, documented } },
      async (request, reply) => {
        const by = await customerUploader(services, request.customer);
        return reply.code(201).send(await upload(services, by, fileIn(request), FILE_LIMITS.waiting.customer));
      },
    );
  });

  async function storedFile(tenant: string, { id, hash }: z.infer<typeof fileParams>) {
    const scope = services.store.scope(tenant);
    const stored = await readArtifact(scope, id, hash);
    if (stored) return stored;
    const { erased } = await summaryOfSession(scope, id);
    throw new BridleError(erased ? 'erased' : 'not_found', `Session ${id} has no such file`);
  }

  app.get(
    '/v1/sessions/:id/artifacts/:hash/pages/:page',
    {
      config: { access: STAFF },
      schema: {
        summary: "Draw a page of one of a session's PDF files",
        params: fileParams.extend({ page: z.coerce.number<number>().int().min(1).max(FILE_LIMITS.pages) }),
        response: { 200: { content: { 'image/png': { schema: z.unknown() } } } },
      },
    },
    async ({ actor, params }, reply) => {
      const { content, mediaType } = await storedFile(actor.tenant, params);
      if (mediaType !== 'application/pdf') throw new BridleError('not_found', 'Only a PDF has pages to draw');
      const { runJob } = await import('./readers/jobs.ts');
      const picture = await runJob('page', { content, page: params.page });
      return reply.headers(SAFE_HEADERS).type('image/png').send(Buffer.from(picture));
    },
  );

  app.get(
    '/v1/sessions/:id/artifacts/:hash',
    {
      config: { access: STAFF },
      schema: {
        summary: "Download one of a session's files",
        params: fileParams,
        response: { 200: { content: { '*/*': { schema: z.unknown() } } } },
      },
    },
    async ({ actor, params }, reply) => {
      const stored = await storedFile(actor.tenant, params);
      const name = `${params.hash.slice(0, 12)}.${MEDIA_TYPES[stored.mediaType]?.extensions[0] ?? stored.mediaType.split('/')[1]}`;
      const headers = { ...SAFE_HEADERS, 'content-disposition': `attachment; filename="${name}"` };
      return reply.headers(headers).type(stored.mediaType).send(stored.content);
    },
  );
}
