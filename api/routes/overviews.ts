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
import { ownSessions, readTrend, searchSessions } from '../../store/overviews/sessions.ts';
import { readMarks } from '../../store/overviews/timeline.ts';
import { BridleError } from '../../values/errors.ts';
import { followTenant } from '../console/changes.ts';
import { type ApiServices, type App, idParams, STAFF, sessionIn, whileConnected } from '../context.ts';
import { readDeadLetter } from '../dead-letters.ts';
import { EVENT_STREAM } from '../openapi.ts';
import { proposalDetail } from '../proposals.ts';
import { sendStream } from '../stream.ts';
import { undosOf } from '../undo.ts';

const config = { access: STAFF };

export function overviewRoutes(app: App, services: ApiServices): void {
  tenantRoutes(app, services);
  queueRoutes(app, services);
  sessionRoutes(app, services);
}

function tenantRoutes(app: App, services: ApiServices): void {
  const { store, agentNames: agents, defaultAgent = null, workflowsUrl } = services;

  app.get(
    '/v1/installation',
    { config, schema: { summary: 'Name the agents and tools', response: { 200: overviews.installation } } },
    async ({ actor }) => ({
      agents,
      defaultAgent,
      workflowsUrl,
      tools: actor.role === 'admin' ? await services.toolNames() : [],
    }),
  );

  app.get(
    '/v1/changes',
    {
      config,
      schema: {
        summary: 'Follow which sessions change, as server-sent events',
        response: { 200: { content: EVENT_STREAM } },
      },
    },
    async (request, reply) => {
      const signal = whileConnected(services, reply);
      return sendStream(reply, followTenant(store, request.actor.tenant, signal), signal);
    },
  );

  app.get(
    '/v1/task-trend',
    {
      config,
      schema: {
        summary: 'The mean calls, tokens and cost of a turn, over time',
        querystring: overviews.trendQuery,
        response: { 200: pageOf(overviews.trendPoint) },
      },
    },
    async ({ actor, query }) => ({ items: await readTrend(store.scope(actor.tenant), query), next: null }),
  );
}

function queueRoutes(app: App, services: ApiServices): void {
  const { store } = services;

  app.get(
    '/v1/queue',
    {
      config,
      schema: {
        summary: 'Read part of the one queue of proposals, dead letters and hand-overs. The cursor is an offset',
        querystring: overviews.queueQuery,
        response: { 200: overviews.queuePage },
      },
    },
    async ({ actor, query }) => {
      const page = await readQueue(store.scope(actor.tenant), query, query.for && actor);
      const executed = page.items.filter(({ status }) => status === 'executed').map(({ id }) => id);
      const undos = await undosOf(services, actor.tenant, executed);
      return { ...page, items: page.items.map((row) => ({ ...row, undo: undos.get(row.id)?.status })) };
    },
  );

  app.get(
    '/v1/queue/:id',
    {
      config,
      schema: { summary: 'Read an item of the queue', params: idParams, response: { 200: overviews.queueItem } },
    },
    async ({ actor, params: { id } }) => {
      const found = await readQueueItem(store.scope(actor.tenant), id);
      if (!found) throw new BridleError('not_found', `The queue has no item ${id}`);
      if (found.kind === 'escalation') return found;
      const reviewer = { ...actor, actor: actor.id };
      if (found.kind === 'dead_letter') {
        const item = await readDeadLetter(services, actor.tenant, found.item);
        return { kind: found.kind, item, barredBecause: resolverBar(item, reviewer)?.message ?? null };
      }
      const item = await proposalDetail(services, actor.tenant, id);
      return { kind: found.kind, item, barredBecause: reviewerBar(item, reviewer)?.message ?? null };
    },
  );
}

function sessionRoutes(app: App, { store }: ApiServices): void {
  app.get(
    '/v1/sessions/search',
    {
      config,
      schema: {
        summary: 'Search sessions, newest first. A page can be short or empty and still have a next',
        querystring: overviews.sessionSearch,
        response: { 200: pageOf(overviews.foundSession) },
      },
    },
    ({ actor, query }) => searchSessions(store.scope(actor.tenant), query),
  );

  app.get(
    '/v1/sessions/:id/timeline',
    {
      config,
      schema: {
        summary: 'List the events after a cursor, with an excerpt in place of each body',
        params: idParams,
        querystring: positionQuery,
        response: { 200: pageOf(overviews.mark as z.ZodType as z.ZodType<overviews.Mark, overviews.Mark>) },
      },
      serializerCompiler: () => JSON.stringify,
    },
    async ({ actor, params: { id }, query }) => {
      const scope = store.scope(actor.tenant);
      const page = await readMarks(scope, id, Number(query.cursor ?? 0), query.limit);
      if (page.items.length > 0 || (await ownSessions(scope, [id])).length > 0) return page;
      throw new BridleError('not_found', `There is no session ${id}`);
    },
  );

  app.get(
    '/v1/sessions/:id/evidence/:label',
    {
      config,
      schema: {
        summary: 'Read a piece of evidence, with the earlier ones that it rests on',
        params: idParams.extend({ label: z.string().regex(/^e\d{1,9}$/, "expected a label such as 'e2'") }),
        response: { 200: overviews.tracedEvidence },
      },
    },
    async (request) => {
      const ref = sessionIn(request);
      const traced = await store.journal.withSession(ref, LATEST, (session) =>
        traceEvidence(session, request.params.label),
      );
      const [stored] = await readEvents(store.scope(ref.tenant), ref.id, traced.seq - 1, 1);
      const { at, hash } = must(stored, `event ${traced.seq}`).event;
      return { ...traced, event: { at, hash } };
    },
  );
}
