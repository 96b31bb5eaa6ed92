// What the console reads beyond the resources themselves.

import { z } from 'zod';
import { resolverBar, reviewerBar } from '../../core/rules/admit.ts';
import { must } from '../../core/session/state.ts';
import { pageOf } from '../../core/types/resources.ts';
import * as overviews from '../../resources/overviews.ts';
import { traceEvidence } from '../../resources/provenance.ts';
import { positionQuery } from '../../resources/requests.ts';
import { readEvents } from '../../store/event-log.ts';
import { LATEST } from '../../store/journal.ts';
import { readQueue, readQueueItem } from '../../store/overviews/queue.ts';
import { ownSessions, searchSessions } from '../../store/overviews/sessions.ts';
import { readMarks } from '../../store/overviews/timeline.ts';
import { readTrend } from '../../store/overviews/trend.ts';
import { BridleError } from '../../values/errors.ts';
import { followTenant } from '../console/changes.ts';
import { idParams, STAFF, sessionIn, whileConnected } from '../context.ts';
import { readDeadLetter } from '../dead-letters.ts';
import { EVENT_STREAM } from '../openapi.ts';
import { proposalDetail } from '../proposals.ts';
import { route } from '../route.ts';
import { sendStream } from '../stream.ts';
import { undosOf } from '../undo.ts';

export const overviewRoutes = [
  route(
    'overviews.installation',
    'GET /v1/installation',
    { access: STAFF, summary: 'Name the agents and tools', response: { 200: overviews.installation } },
    async ({ actor }, services) => ({
      agents: services.agentNames,
      defaultAgent: services.defaultAgent ?? null,
      workflowsUrl: services.workflowsUrl,
      tools: actor.role === 'admin' ? await services.toolNames() : [],
    }),
  ),

  route(
    null,
    'GET /v1/changes',
    {
      access: STAFF,
      summary: 'Follow which sessions change, as server-sent events',
      response: { 200: { content: EVENT_STREAM } },
    },
    async (request, services, reply) => {
      const signal = whileConnected(services, reply);
      return sendStream(reply, followTenant(services.store, request.actor.tenant, signal), signal);
    },
  ),

  route(
    'overviews.taskTrend',
    'GET /v1/task-trend',
    {
      access: STAFF,
      summary: 'The mean calls, tokens and cost of a turn, over time',
      querystring: overviews.trendQuery,
      response: { 200: pageOf(overviews.trendPoint) },
    },
    async ({ actor, query }, { store }) => ({ items: await readTrend(store.scope(actor.tenant), query), next: null }),
  ),

  route(
    'overviews.queue',
    'GET /v1/queue',
    {
      access: STAFF,
      summary: 'Read part of the one queue of proposals, dead letters and hand-overs. The cursor is an offset',
      querystring: overviews.queueQuery,
      response: { 200: overviews.queuePage },
    },
    async ({ actor, query }, services) => {
      const page = await readQueue(services.store.scope(actor.tenant), query, query.for && actor);
      const executed = page.items.filter(({ status }) => status === 'executed').map(({ id }) => id);
      const undos = await undosOf(services, actor.tenant, executed);
      return { ...page, items: page.items.map((row) => ({ ...row, undo: undos.get(row.id)?.status })) };
    },
  ),

  route(
    'overviews.queueItem',
    'GET /v1/queue/:id',
    {
      access: STAFF,
      summary: 'Read an item of the queue',
      params: idParams,
      response: { 200: overviews.queueItem },
    },
    async ({ actor, params: { id } }, services) => {
      const found = await readQueueItem(services.store.scope(actor.tenant), id);
      if (!found) throw new BridleError('not_found', `The queue has no item ${id}`);
      if (found.kind === 'escalation' || found.kind === 'batch') return found;
      const reviewer = { ...actor, actor: actor.id };
      if (found.kind === 'dead_letter') {
        const item = await readDeadLetter(services, actor.tenant, found.item);
        return { kind: found.kind, item, barredBecause: resolverBar(item, reviewer)?.message ?? null };
      }
      const item = await proposalDetail(services, actor.tenant, id);
      return { kind: found.kind, item, barredBecause: reviewerBar(item, reviewer)?.message ?? null };
    },
  ),

  route(
    'overviews.searchSessions',
    'GET /v1/sessions/search',
    {
      access: STAFF,
      summary: 'Search sessions, newest first. A page can be short or empty and still have a next',
      querystring: overviews.sessionSearch,
      response: { 200: pageOf(overviews.foundSession) },
    },
    ({ actor, query }, { store }) => searchSessions(store.scope(actor.tenant), query),
  ),

  route(
    'overviews.timeline',
    'GET /v1/sessions/:id/timeline',
    {
      access: STAFF,
      summary: 'List the events after a cursor, with an excerpt in place of each body',
      params: idParams,
      querystring: positionQuery,
      response: { 200: pageOf(overviews.mark as z.ZodType as z.ZodType<overviews.Mark, overviews.Mark>) },
      verbatim: true,
    },
    async ({ actor, params: { id }, query }, { store }) => {
      const scope = store.scope(actor.tenant);
      const page = await readMarks(scope, id, Number(query.cursor ?? 0), query.limit);
      const last = page.items.at(-1);
      if (!last) {
        if ((await ownSessions(scope, [id])).length > 0) return page;
        throw new BridleError('not_found', `There is no session ${id}`);
      }
      const items = await store.journal
        .withSession({ tenant: actor.tenant, id }, last.seq, ({ budget }) =>
          page.items.map((mark) => ({ ...mark, costUsd: budget.costs.get(mark.seq) })),
        )
        .catch((error) => {
          // A log that cannot be folded, such as one with erased text, still has a timeline.
          if (error instanceof BridleError) return page.items;
          throw error;
        });
      return { ...page, items };
    },
  ),

  route(
    'overviews.evidence',
    'GET /v1/sessions/:id/evidence/:label',
    {
      access: STAFF,
      summary: 'Read a piece of evidence, with the earlier ones that it rests on',
      params: idParams.extend({ label: z.string().regex(/^e\d{1,9}$/, "expected a label such as 'e2'") }),
      response: { 200: overviews.tracedEvidence },
    },
    async (request, { store }) => {
      const ref = sessionIn(request);
      const traced = await store.journal.withSession(ref, LATEST, (session) =>
        traceEvidence(session, request.params.label),
      );
      const [stored] = await readEvents(store.scope(ref.tenant), ref.id, traced.seq - 1, 1);
      const { at, hash } = must(stored, `event ${traced.seq}`).event;
      return { ...traced, event: { at, hash } };
    },
  ),
];
