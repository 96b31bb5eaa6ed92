import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiServices, callerOf, STAFF, whileConnected } from '../../api/context.ts';
import { routeWith } from '../../api/route.ts';
import { MAX_WAIT_MS } from '../../api/sessions.ts';
import { pageOf } from '../../core/types/resources.ts';
import { listSkills, readSkill, readVersion } from './listing.ts';
import type { SkillPath } from './path.ts';
import * as views from './views.ts';

export interface SkillServices extends ApiServices {
  skills: SkillPath;
}

const route = routeWith<SkillServices>();

const onVersion = { params: views.skillVersionParams, response: { 200: views.skillVersion } };
const step = { ...onVersion, keyed: true } as const;

export const routes = [
  route(
    'skills.list',
    'GET /v1/skills',
    { access: STAFF, summary: "List the tenant's skill bundles", response: { 200: pageOf(views.skillSummary) } },
    async ({ actor }, { store }) => ({ items: await listSkills(store, actor.tenant), next: null }),
  ),

  route(
    'skills.propose',
    'POST /v1/skills',
    {
      access: ['operator', 'reviewer'],
      summary: "Propose a bundle, as its name's next version",
      keyed: true,
      body: views.newSkill,
      response: { 201: views.skillVersion },
    },
    async (request, { store, skills }, reply) => {
      const proposed = await skills.propose(callerOf(request), request.body.bundle, request.body.note);
      return reply.code(201).send(await readVersion(store, request.actor.tenant, proposed));
    },
  ),

  route(
    'skills.get',
    'GET /v1/skills/:name',
    {
      access: STAFF,
      summary: "A bundle's versions, and every step taken with them",
      params: views.skillParams,
      response: { 200: views.skillDetail },
    },
    ({ actor, params }, { store }) => readSkill(store, actor.tenant, params.name),
  ),

  route(
    'skills.version',
    'GET /v1/skills/:name/versions/:version',
    { access: STAFF, summary: 'One version, with its latest evaluation and its production score', ...onVersion },
    ({ actor, params }, { store }) => readVersion(store, actor.tenant, params),
  ),

  route(
    'skills.evaluate',
    'POST /v1/skills/:name/versions/:version/evaluate',
    {
      access: ['operator', 'reviewer'],
      summary: 'Run its scenarios. A version in force that fails them is demoted',
      ...step,
      body: views.skillEvaluationRequest,
    },
    async (request, services, reply) => {
      const { actor, params, body } = request;
      await services.skills.evaluate(callerOf(request), params, { mayUnload: actor.role !== 'operator' });
      if (body.wait) {
        const waited = sleep(MAX_WAIT_MS, undefined, { signal: whileConnected(services, reply) }).catch(() => {});
        await Promise.race([services.skills.evaluated(actor.tenant, params), waited]);
      }
      return readVersion(services.store, actor.tenant, params);
    },
  ),

  route(
    'skills.decide',
    'POST /v1/skills/:name/versions/:version/decision',
    {
      access: ['reviewer'],
      summary: "Approve someone else's version that has passed, or reject one",
      ...step,
      body: views.skillDecision,
    },
    async (request, { store, skills }) => {
      await skills.decide(callerOf(request), request.params, request.body);
      return readVersion(store, request.actor.tenant, request.params);
    },
  ),

  route(
    'skills.promote',
    'POST /v1/skills/:name/versions/:version/promote',
    { access: ['reviewer'], summary: "Put an approved version in force, from each session's next turn", ...step },
    async (request, { store, skills }) => {
      await skills.promote(callerOf(request), request.params);
      return readVersion(store, request.actor.tenant, request.params);
    },
  ),

  route(
    'skills.demote',
    'POST /v1/skills/:name/versions/:version/demote',
    {
      access: ['reviewer'],
      summary: 'Take a version out of force, and return to the last good one',
      ...step,
      body: views.skillDemotion,
    },
    async (request, { store, skills }) => {
      await skills.demote(callerOf(request), request.params, request.body.reason);
      return readVersion(store, request.actor.tenant, request.params);
    },
  ),
];
