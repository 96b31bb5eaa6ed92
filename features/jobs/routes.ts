import { idParams, STAFF } from '../../api/context.ts';
import { routeWith } from '../../api/route.ts';
import { pageOf } from '../../core/types/resources.ts';
import { LIMITS } from '../../values/limits.ts';
import { cancelJob, createJob, type JobServices, resultOf, resumeJob } from './requests.ts';
import { type JobResult, job, jobChange, jobQuery, jobResult, newJob, resultQuery } from './schema.ts';
import { getJob, listJobs, listRows } from './store.ts';

const route = routeWith<JobServices>();

export const routes = [
  route(
    'jobs.create',
    'POST /v1/jobs',
    {
      access: ['operator'],
      summary: 'Run one session for each row, or resume the job that the same request has started',
      body: newJob,
      response: { 201: job },
      options: () => ({ bodyLimit: LIMITS.jobRequestBytes }),
    },
    async ({ actor, body }, services, reply) => reply.code(201).send(await createJob(services, actor, body)),
  ),

  route(
    'jobs.list',
    'GET /v1/jobs',
    { access: STAFF, summary: 'List jobs, newest first', querystring: jobQuery, response: { 200: pageOf(job) } },
    ({ actor, query }, { store }) => listJobs(store.scope(actor.tenant), query),
  ),

  route(
    'jobs.get',
    'GET /v1/jobs/:id',
    { access: STAFF, summary: "Read a job's progress and spend", params: idParams, response: { 200: job } },
    ({ actor, params }, { store }) => getJob(store.scope(actor.tenant), params.id),
  ),

  route(
    'jobs.results',
    'GET /v1/jobs/:id/results',
    {
      access: STAFF,
      summary: "List a job's rows in order, each with its result so far",
      params: idParams,
      querystring: resultQuery,
      response: { 200: pageOf(jobResult) },
    },
    async ({ actor: { tenant }, params, query }, services) => {
      const scope = services.store.scope(tenant);
      const { items: rows, next } = await listRows(scope, (await getJob(scope, params.id)).id, query);
      const items: JobResult[] = [];
      for (const row of rows) items.push(await resultOf(services, tenant, row));
      return { items, next };
    },
  ),

  route(
    'jobs.resume',
    'POST /v1/jobs/:id/resume',
    {
      access: ['operator'],
      summary: "Change a job's budget or concurrency, and go on with the rows that a cap has paused",
      params: idParams,
      body: jobChange,
      response: { 200: job },
    },
    ({ actor, params, body }, services) => resumeJob(services, actor, params.id, body),
  ),

  route(
    'jobs.cancel',
    'POST /v1/jobs/:id/cancel',
    {
      access: ['operator'],
      summary: 'Start no further row, delete the text of those that have not started, and close the open sessions',
      params: idParams,
      response: { 200: job },
    },
    ({ actor, params }, services) => cancelJob(services, actor, params.id),
  ),
];
