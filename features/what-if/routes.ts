import { route } from '../../api/route.ts';
import { pageOf } from '../../core/types/resources.ts';
import { reviewedTool, whatIf, whatIfRequest } from './schema.ts';

const ROLES = ['reviewer', 'auditor'] as const;

export const routes = [
  route(
    'autoApproval.list',
    'GET /v1/auto-approval',
    {
      access: ROLES,
      summary: 'List the tools that have proposals, each with its rule and its reviews, most reviewed first',
      response: { 200: pageOf(reviewedTool) },
    },
    async ({ actor }, services) => ({
      items: await (await import('./history.ts')).reviewedTools(services, actor.tenant),
      next: null,
    }),
  ),

  route(
    'autoApproval.whatIf',
    'POST /v1/auto-approval/what-if',
    {
      access: ROLES,
      summary: "Try a rule on a tool's latest proposals. It changes nothing",
      body: whatIfRequest,
      response: { 200: whatIf },
    },
    async ({ actor, body }, { store }) => (await import('./trial.ts')).tryRule(store, actor.tenant, body),
  ),
];
