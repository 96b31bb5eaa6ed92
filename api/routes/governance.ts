import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { BridleError } from '../../values/errors.ts';
import { keyedHeaders, STAFF } from '../context.ts';
import { route } from '../route.ts';

export const governanceRoutes = [
  route(
    'switches.list',
    'GET /v1/switches',
    {
      access: STAFF,
      summary: 'List the kill switches that have ever been set',
      response: { 200: resources.pageOf(resources.killSwitch) },
    },
    async ({ actor }, { store }) => ({ items: await store.switches.list(actor.tenant), next: null }),
  ),

  route(
    'switches.set',
    'POST /v1/switches',
    {
      access: [],
      summary: 'Switch a tool, all egress or auto-approval off or on again, on every worker',
      headers: keyedHeaders,
      body: requests.newSwitch,
      response: { 200: resources.killSwitch },
    },
    async ({ actor, body }, { store, knowsTool }) => {
      // A misspelt name would leave the tool running while its switch says that it is off.
      const tool = /^tool:(.*)/s.exec(body.target)?.[1];
      if (body.off && tool !== undefined && !(await knowsTool(tool))) {
        throw new BridleError('invalid_request', `target: no agent has a tool named "${tool}"`);
      }
      const change = { ...body, actor: actor.id, at: new Date().toISOString() };
      await store.switches.set(actor.tenant, change);
      return change;
    },
  ),

  route(
    'policies.list',
    'GET /v1/policies',
    {
      access: STAFF,
      summary: "List every version of the tenant's rules, newest first",
      response: { 200: resources.pageOf(resources.policyVersion) },
    },
    async ({ actor }, { store }) => ({ items: await store.manifests.policies(actor.tenant), next: null }),
  ),
];
