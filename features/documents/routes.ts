import { z } from 'zod';
import { type ApiServices, type App, callerOf, keyedHeaders, STAFF } from '../../api/context.ts';
import { documentKey } from '../../core/types/documents.ts';
import { pageOf } from '../../core/types/resources.ts';
import { redactorOf } from '../../models/tenant-policy.ts';
import { withPrivate } from './private.ts';
import { checkVersion } from './publishing.ts';
import { foundDocument } from './reads.ts';
import { documentQuery, newDocument, provenanceQuery, versionQuery } from './requests.ts';
import { documentRecord, documentSummary, provenance } from './schema.ts';
import { readerOf } from './store/reader.ts';
import { resolveSources } from './store/sources.ts';
import { tenantVersions } from './store/versions.ts';
import { requireVersion, writeDocument } from './store/writer.ts';

const params = z.object({ key: documentKey });

export function documentRoutes(app: App, { store, policies }: ApiServices): void {
  const versionsOf = (tenant: string, plane?: string) => tenantVersions(store.scope(tenant), plane ? [plane] : null);

  app.post(
    '/v1/documents',
    {
      config: { access: ['operator'] },
      schema: {
        summary: 'Write the next version of a document. Only an admin publishes, or changes what is published',
        headers: keyedHeaders,
        body: newDocument,
        response: { 201: documentRecord },
      },
    },
    async (request, reply) => {
      const { actor, body } = request;
      const { key, expectedVersion, kind, plane, title, about = null, publicVariant: variant } = body;
      const scope = store.scope(actor.tenant);
      const redact = redactorOf(policies(actor.tenant));
      const resolve = (field: string, given: typeof body.claims) =>
        resolveSources(
          scope,
          store.journal,
          field,
          given.map((claim) => ({ ...claim, text: redact(claim.text) })),
        );
      const written = await writeDocument(scope, key, callerOf(request).request, async (current) => {
        requireVersion('expectedVersion', key, expectedVersion, current?.version);
        const claims = await resolve('claims', body.claims);
        const publicVariant = variant && {
          title: redact(variant.title),
          claims: await resolve('publicVariant.claims', variant.claims),
        };
        const content = {
          kind,
          plane,
          title: redact(title),
          about: about && redact(about),
          claims,
          publicVariant,
          author: { actor: actor.id },
        };
        checkVersion(content, current, actor.role === 'admin');
        return withPrivate(content, current, body.private);
      });
      return reply.code(201).send(written);
    },
  );

  app.get(
    '/v1/documents',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List documents, the latest change first, or search them',
        querystring: documentQuery,
        response: { 200: pageOf(documentSummary) },
      },
    },
    ({ actor, query: { plane, ...filter } }) => versionsOf(actor.tenant, plane).find(filter),
  );

  app.get(
    '/v1/documents/:key',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Read the latest version of a document, or an earlier one',
        params,
        querystring: versionQuery,
        response: { 200: documentRecord },
      },
    },
    async ({ actor, params: { key }, query: { version } }) =>
      foundDocument((await versionsOf(actor.tenant).read([{ key, version }]))[0], key, version),
  );

  app.get(
    '/v1/documents/:key/provenance',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Read a document with those that it rests on',
        params,
        querystring: provenanceQuery,
        response: { 200: provenance },
      },
    },
    async ({ actor, params: { key }, query }) =>
      foundDocument(await readerOf(versionsOf(actor.tenant)).provenance(key, query), key, query.version),
  );
}
