import { z } from 'zod';
import { invalidConfig } from '../../config/extension.ts';
import { configName } from '../../config/governance-options.ts';
import type { Settings } from '../../config/settings.ts';
import { DEFAULT_TENANT, tenantAudience } from '../../core/types/identity.ts';
import { actorId } from '../../resources/actors.ts';

/** Temporal does not say who has started a workflow, so whoever can reach the queue has all of this. */
const grant = z.strictObject({
  tenant: z.string().default(DEFAULT_TENANT),
  actor: actorId,
  agents: z.array(z.string()).min(1),
  audience: tenantAudience.default('operator'),
  workRole: configName.default('operator'),
  /** With `any`, it may also go on with sessions that another actor has opened, for the same agents and audience. */
  sessions: z.enum(['own', 'any']).default('own'),
});
export type TaskQueueGrant = z.output<typeof grant>;

const taskQueues = z.record(configName, grant).default({});

export const options = { top: { taskQueues } };

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** The Temporal task queues on which Bridle runs turns for `runAgent`, each with what its callers may use. */
    taskQueues: typeof taskQueues;
  }
}

export function checkTaskQueues(settings: Settings): void {
  for (const [name, grant] of Object.entries(settings.taskQueues)) {
    const problem = problemWith(grant, settings);
    if (problem) throw invalidConfig(`taskQueues.${name}.${problem}`);
  }
}

function problemWith({ tenant, agents, audience }: TaskQueueGrant, settings: Settings): string | undefined {
  if (tenant !== DEFAULT_TENANT && !settings.tenants.has(tenant)) return `tenant: there is no tenant "${tenant}"`;
  for (const name of agents) {
    const serves = settings.agents.get(name)?.serves;
    if (!serves) return `agents: there is no agent "${name}". There are: ${[...settings.agents.keys()].join(', ')}`;
    if (!serves.includes(audience)) return `audience: the agent "${name}" serves only ${serves.join(', ')}`;
  }
  return undefined;
}
