// Exporting the record, and erasing text from it.

import type { z } from 'zod';
import { eraseSubject, redact } from '../../audit/erasure.ts';
import { exportSession } from '../../audit/export.ts';
import { exportSubject } from '../../audit/subject-export.ts';
import type { SessionEvent } from '../../core/events/index.ts';
import { pageOf } from '../../core/types/resources.ts';
import { auditBundle, bundleQuery, signingKey } from '../../resources/bundle.ts';
import { newRedaction, subjectErasure, subjectExport, subjectRequest, upkeepReport } from '../../resources/erasure.ts';
import { sessionEventOf } from '../../resources/events.ts';
import { INSTALLATION } from '../../store/knowledge.ts';
import { listSigningKeys } from '../../store/records.ts';
import { type ApiServices, idParams, keyedHeaders, STAFF, sessionIn } from '../context.ts';
import { route } from '../route.ts';

type Tombstone = SessionEvent<'agent.session.erased'>;

export const recordRoutes = [
  route(
    'sessions.export',
    'GET /v1/sessions/:id/export',
    {
      access: ['auditor'],
      summary: 'Export the signed audit bundle of a session, which `bridle verify` checks offline',
      params: idParams,
      querystring: bundleQuery,
      response: { 200: auditBundle },
      // A signature covers the bundle as it is, so no schema may tidy it.
      verbatim: true,
    },
    (request, services) => exportSession(services, sessionIn(request), { ...request.query, by: request.actor.id }),
  ),

  route(
    'audit.signingKeys',
    'GET /v1/audit/signing-keys',
    {
      access: STAFF,
      summary: 'List the public keys that have signed events',
      response: { 200: pageOf(signingKey) },
    },
    async (_, services) => ({ items: await listSigningKeys(services.store.scope(INSTALLATION)), next: null }),
  ),

  route(
    'audit.upkeep',
    'POST /v1/audit/upkeep',
    {
      access: [],
      summary: "Archive the tenant's closed histories and enforce its retention now, as the schedule does",
      headers: keyedHeaders,
      response: { 200: upkeepReport },
    },
    ({ actor }, services) => services.upkeep({ tenant: actor.tenant, signal: services.closing }),
  ),

  route(
    'sessions.redact',
    'POST /v1/sessions/:id/redactions',
    {
      access: [],
      summary: 'Erase the bodies of some events of a closed session. The answer is the tombstone',
      params: idParams,
      headers: keyedHeaders,
      body: newRedaction,
      response: ({ store }: ApiServices) => ({
        200: sessionEventOf(store.rulebook.events) as z.ZodType<Tombstone, Tombstone>,
      }),
    },
    (request, services) =>
      redact(services, sessionIn(request), request.actor.id, request.body.seqs) as Promise<Tombstone>,
  ),

  route(
    'subjects.export',
    'POST /v1/subjects/export',
    {
      access: [],
      summary: 'Export all that is held of a subject',
      headers: keyedHeaders,
      body: subjectRequest,
      response: { 200: subjectExport },
      verbatim: true,
    },
    ({ actor, body }, services) => exportSubject(services, actor, body.subjectId),
  ),

  route(
    'subjects.erase',
    'POST /v1/subjects/erasure',
    {
      access: [],
      summary: "Close a subject's sessions, and erase all that is held of the subject",
      headers: keyedHeaders,
      body: subjectRequest,
      response: { 200: subjectErasure },
    },
    ({ actor, body }, services) => eraseSubject(services, actor, body.subjectId),
  ),
];
