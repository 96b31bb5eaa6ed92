import { z } from 'zod';
import { callerOf, STAFF } from '../../api/context.ts';
import { route } from '../../api/route.ts';
import { documentKey } from '../../core/types/documents.ts';
import { pageOf } from '../../core/types/resources.ts';
import { redactorOf } from '../../models/tenant-policy.ts';
import { documentQuery, newDocument, provenanceQuery, versionQuery } from './requests.ts';
import { documentRecord, documentSummary, provenance } from './schema.ts';

const params = z.object({ key: documentKey });

export const routes = [
  route(
    'documents.write',
    'POST /v1/documents',
    {
      access: ['operator'],
      summary: 'Write the next version of a document. Only an admin publishes, or changes what is published',
      keyed: true,
      body: newDocument,
      response: { 201: documentRecord },
    },
    async (request, { store, policies }, reply) => {
      const { requireVersion, writeDocument } = await import('./store/writer.ts');
      const { resolveSources } = await import('./store/sources.ts');
      const { checkVersion } = await import('./publishing.ts');
      const { withPrivate } = await import('./private.ts');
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
  ),

  route(
    'documents.list',
    'GET /v1/documents',
    {
      access: STAFF,
      summary: 'List documents, the latest change first, or search them',
      querystring: documentQuery,
      response: { 200: pageOf(documentSummary) },
    },
    async ({ actor, query: { plane, ...filter } }, { store }) => {
      const { tenantVersions } = await import('./store/versions.ts');
      return tenantVersions(store.scope(actor.tenant), plane ? [plane] : null).find(filter);
    },
  ),

  route(
    'documents.get',
    'GET /v1/documents/:key',
    {
      access: STAFF,
      summary: 'Read the latest version of a document, or an earlier one',
      params,
      querystring: versionQuery,
      response: { 200: documentRecord },
    },
    async ({ actor, params: { key }, query: { version } }, { store }) => {
      const { tenantVersions } = await import('./store/versions.ts');
      const { foundDocument } = await import('./reads.ts');
      return foundDocument(
        (await tenantVersions(store.scope(actor.tenant), null).read([{ key, version }]))[0],
        key,
        version,
      );
    },
  ),

  route(
    'documents.provenance',
    'GET /v1/documents/:key/provenance',
    {
      access: STAFF,
      summary: 'Read a document with those that it rests on',
      params,
      querystring: provenanceQuery,
      response: { 200: provenance },
    },
    async ({ actor, params: { key }, query }, { store }) => {
      const { tenantVersions } = await import('./store/versions.ts');
      const { readerOf } = await import('./store/reader.ts');
      const { foundDocument } = await import('./reads.ts');
      return foundDocument(
        await readerOf(tenantVersions(store.scope(actor.tenant), null)).provenance(key, query),
        key,
        query.version,
      );
    },
  ),
];
