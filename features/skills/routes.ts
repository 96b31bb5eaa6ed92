import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiServices, type App, callerOf, keyedHeaders, STAFF, whileConnected } from '../../api/context.ts';
import { MAX_WAIT_MS } from '../../api/sessions.ts';
import { pageOf } from '../../core/types/resources.ts';
import { listSkills, readSkill, readVersion } from './listing.ts';
import type { SkillPath } from './path.ts';
import * as views from './views.ts';

const VERSION = '/v1/skills/:name/versions/:version';

export function skillRoutes(app: App, services: ApiServices, skills: SkillPath): void {
  const { store } = services;
  const onVersion = { params: views.skillVersionParams, response: { 200: views.skillVersion } };
  const step = { ...onVersion, headers: keyedHeaders };

  app.get(
    '/v1/skills',
    {
      config: { access: STAFF },
      schema: { summary: "List the tenant's skill bundles", response: { 200: pageOf(views.skillSummary) } },
    },
    async ({ actor }) => ({ items: await listSkills(store, actor.tenant), next: null }),
  );

  app.post(
    '/v1/skills',
    {
      config: { access: ['operator', 'reviewer'] },
      schema: {
        summary: "Propose a bundle, as its name's next version",
        headers: keyedHeaders,
        body: views.newSkill,
        response: { 201: views.skillVersion },
      },
    },
    async (request, reply) => {
      const proposed = await skills.propose(callerOf(request), request.body.bundle, request.body.note);
      return reply.code(201).send(await readVersion(store, request.actor.tenant, proposed));
    },
  );

  app.get(
    '/v1/skills/:name',
    {
      config: { access: STAFF },
      schema: {
        summary: "A bundle's versions, and every step taken with them",
        params: views.skillParams,
        response: { 200: views.skillDetail },
      },
    },
    ({ actor, params }) => readSkill(store, actor.tenant, params.name),
  );

  app.get(
    VERSION,
    {
      config: { access: STAFF },
      schema: { summary: 'One version, with its latest evaluation and its production score', ...onVersion },
    },
    ({ actor, params }) => readVersion(store, actor.tenant, params),
  );

  app.post(
    `${VERSION}/evaluate`,
    {
      config: { access: ['operator', 'reviewer'] },
      schema: {
        summary: 'Run its scenarios. A version in force that fails them is demoted',
        ...step,
        body: views.skillEvaluationRequest,
      },
    },
    async (request, reply) => {
      const { actor, params, body } = request;
      await skills.evaluate(callerOf(request), params, { mayUnload: actor.role !== 'operator' });
      if (body.wait) {
        const waited = sleep(MAX_WAIT_MS, undefined, { signal: whileConnected(services, reply) }).catch(() => {});
        await Promise.race([skills.evaluated(actor.tenant, params), waited]);
      }
      return readVersion(store, actor.tenant, params);
    },
  );

  app.post(
    `${VERSION}/decision`,
    {
      config: { access: ['reviewer'] },
      schema: {
        summary: "Approve someone else's version that has passed, or reject one",
        ...step,
        body: views.skillDecision,
      },
    },
    async (request) => {
      await skills.decide(callerOf(request), request.params, request.body);
      return readVersion(store, request.actor.tenant, request.params);
    },
  );

  app.post(
    `${VERSION}/promote`,
    {
      config: { access: ['reviewer'] },
      schema: { summary: "Put an approved version in force, from each session's next turn", ...step },
    },
    async (request) => {
      await skills.promote(callerOf(request), request.params);
      return readVersion(store, request.actor.tenant, request.params);
    },
  );

  app.post(
    `${VERSION}/demote`,
    {
      config: { access: ['reviewer'] },
      schema: {
        summary: 'Take a version out of force, and return to the last good one',
        ...step,
        body: views.skillDemotion,
      },
    },
    async (request) => {
      await skills.demote(callerOf(request), request.params, request.body.reason);
      return readVersion(store, request.actor.tenant, request.params);
    },
  );
}
