import { z } from 'zod';
import { type ApiServices, STAFF } from '../../api/context.ts';
import { route } from '../../api/route.ts';
import type { Actor } from '../../core/types/identity.ts';
import { pageOf } from '../../core/types/resources.ts';
import { positionQuery } from '../../resources/requests.ts';
import { BridleError } from '../../values/errors.ts';
import { findSchedule, type Schedule, scheduleName, schedulesOf } from './options.ts';
import { listRuns } from './runs/store.ts';
import { scheduledRun, scheduleView } from './schema.ts';

const params = z.object({ name: scheduleName });
const control = () => import('./control.ts');

function scheduleIn(
  { actor, params: { name } }: { actor: Actor; params: { name: string } },
  { settings }: ApiServices,
): Schedule {
  const schedule = findSchedule(settings, { tenant: actor.tenant, name });
  if (!schedule) throw new BridleError('not_found', `There is no schedule ${name}`);
  return schedule;
}

export const routes = [
  route(
    'schedules.list',
    'GET /v1/schedules',
    {
      access: STAFF,
      summary: 'List the schedules, each with its next firings and its latest runs',
      response: { 200: pageOf(scheduleView) },
    },
    async ({ actor }, services) => {
      const { viewOf } = await control();
      const own = schedulesOf(services.settings).filter(({ tenant }) => tenant === actor.tenant);
      return { items: await Promise.all(own.map((schedule) => viewOf(services, schedule))), next: null };
    },
  ),

  route(
    'schedules.get',
    'GET /v1/schedules/:name',
    { access: STAFF, summary: 'Get a schedule', params, response: { 200: scheduleView } },
    async (request, services) => (await control()).viewOf(services, scheduleIn(request, services)),
  ),

  route(
    'schedules.runs',
    'GET /v1/schedules/:name/runs',
    {
      access: STAFF,
      summary: "List a schedule's runs, newest first",
      params,
      querystring: positionQuery.extend({ cursor: z.iso.datetime().optional() }),
      response: { 200: pageOf(scheduledRun) },
    },
    (request, services) => {
      const { tenant, name } = scheduleIn(request, services);
      return listRuns(services.store.scope(tenant), name, request.query);
    },
  ),

  route(
    'schedules.pause',
    'POST /v1/schedules/:name/pause',
    {
      access: ['operator'],
      summary: 'Stop a schedule from firing. A run that has started goes on',
      params,
      body: z.strictObject({ reason: z.string().max(1000).optional() }),
      response: { 200: scheduleView },
    },
    async (request, services) => {
      const pause = { actor: request.actor.id, at: new Date().toISOString(), reason: request.body.reason || null };
      return (await control()).setPause(services, scheduleIn(request, services), pause);
    },
  ),

  route(
    'schedules.resume',
    'POST /v1/schedules/:name/resume',
    {
      access: ['operator'],
      summary: 'Let a schedule fire again, from its next time on',
      params,
      response: { 200: scheduleView },
    },
    async (request, services) => (await control()).setPause(services, scheduleIn(request, services), null),
  ),

  route(
    'schedules.run',
    'POST /v1/schedules/:name/run',
    {
      access: ['operator'],
      summary: 'Fire a schedule now, even if it is paused. Its overlap policy applies',
      params,
      response: { 202: z.object({ sessionId: z.string().nullable().describe('Null if the run has yet to start') }) },
    },
    async (request, services, reply) => {
      const sessionId = await (await control()).runNow(services, scheduleIn(request, services));
      return reply.code(202).send({ sessionId });
    },
  ),
];
