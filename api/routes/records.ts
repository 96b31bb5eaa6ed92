// Taking the record out of the harness, and text out of the record.
import { eraseSubject, redact } from '../../audit/erasure.ts';
import { exportSession } from '../../audit/export.ts';
import { exportSubject } from '../../audit/subject-export.ts';
import { pageOf } from '../../core/types/resources.ts';
import { auditBundle, bundleQuery, signingKey } from '../../resources/bundle.ts';
import { newRedaction, subjectErasure, subjectExport, subjectRequest, upkeepReport } from '../../resources/erasure.ts';
import { sessionEventOf } from '../../resources/events.ts';
import { INSTALLATION } from '../../store/knowledge.ts';
import { listSigningKeys } from '../../store/records.ts';
import { type ApiServices, type App, idParams, keyedHeaders, STAFF, sessionIn } from '../context.ts';

/** A signature covers a bundle as it is, so no schema may tidy it. */
const verbatim = () => JSON.stringify;

export function recordRoutes(app: App, services: ApiServices): void {
  app.get(
    '/v1/sessions/:id/export',
    {
      config: { access: ['auditor'] },
      schema: {
        summary: 'Export the signed audit bundle of a session, which `bridle verify` checks offline',
        params: idParams,
        querystring: bundleQuery,
        response: { 200: auditBundle },
      },
      serializerCompiler: verbatim,
    },
    (request) => exportSession(services, sessionIn(request), { ...request.query, by: request.actor.id }),
  );

  app.get(
    '/v1/audit/signing-keys',
    {
      config: { access: STAFF },
      schema: { summary: 'List the public keys that have signed events', response: { 200: pageOf(signingKey) } },
    },
    async () => ({ items: await listSigningKeys(services.store.scope(INSTALLATION)), next: null }),
  );

  app.post(
    '/v1/audit/upkeep',
    {
      config: { access: [] },
      schema: {
        summary: "Archive the tenant's closed histories and enforce its retention now, as the schedule does",
        headers: keyedHeaders,
        response: { 200: upkeepReport },
      },
    },
    ({ actor }) => services.upkeep({ tenant: actor.tenant, signal: services.closing }),
  );

  app.post(
    '/v1/sessions/:id/redactions',
    {
      config: { access: [] },
      schema: {
        summary: 'Erase the bodies of some events of a closed session. The answer is the tombstone',
        params: idParams,
        headers: keyedHeaders,
        body: newRedaction,
        response: { 200: sessionEventOf(services.store.rulebook.events) },
      },
    },
    (request) => redact(services, sessionIn(request), request.actor.id, request.body.seqs),
  );

  app.post(
    '/v1/subjects/export',
    {
      config: { access: [] },
      schema: {
        summary: 'Export all that is held of a subject',
        headers: keyedHeaders,
        body: subjectRequest,
        response: { 200: subjectExport },
      },
      serializerCompiler: verbatim,
    },
    ({ actor, body }) => exportSubject(services, actor, body.subjectId),
  );

  app.post(
    '/v1/subjects/erasure',
    {
      config: { access: [] },
      schema: {
        summary: "Close a subject's sessions, and erase all that is held of the subject",
        headers: keyedHeaders,
        body: subjectRequest,
        response: { 200: subjectErasure },
      },
    },
    ({ actor, body }) => eraseSubject(services, actor, body.subjectId),
  );
}
