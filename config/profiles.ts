import type { AgentSettings } from '../activities/agents.ts';
import { tryModel } from '../activities/model-choice.ts';
import { DEFAULT_TENANT, type Profile } from '../core/types/identity.ts';
import type { Tool } from '../core/types/tool.ts';
import { isPrivileged, type ToolSpec } from '../core/types/tool.ts';
import { routeTo } from '../models/routing.ts';
import { agentOf } from '../tools/delegate.ts';
import type { Models } from './model-options.ts';
import type { Settings } from './settings.ts';
import { tenantPolicyOf } from './tenant-policy.ts';

/** Narrows an agent to one tenant, audience and role. A string says why that cannot be done. */
export function settingsFor(settings: Settings, profile: Profile): AgentSettings | string {
  const agent = settings.agents.get(profile.agent);
  if (!agent) {
    return `agent: the config has no agent named "${profile.agent}". It has: ${[...settings.agents.keys()].join(', ')}`;
  }
  if (!agent.serves.includes(profile.audience))
    return `audience: the agent "${profile.agent}" serves only ${agent.serves.join(', ')}`;

  const tenant = settings.tenants.get(profile.tenant);
  // Refuse an unknown tenant: a process with a newer config may know it, and have restrictions that this one lacks.
  if (!tenant && profile.tenant !== DEFAULT_TENANT) return `tenant: the config has no tenant named "${profile.tenant}"`;
  const role = tenant && Object.hasOwn(tenant.roles, profile.workRole) ? tenant.roles[profile.workRole] : undefined;
  const { dataPlanes, models: ofAudience, retention: _, checks, ...audience } = settings.audiences[profile.audience];
  const allowed = (field: 'tools' | 'dataPlanes', name: string) =>
    [tenant, role].every((each) => each?.[field]?.includes(name) ?? true);
  const rules = new Map(Object.entries(tenant?.autoApprove ?? {}));
  const { routing, detectors, redacts, spend } = tenantPolicyOf(settings, profile.tenant);
  const models = tenant?.audiences[profile.audience]?.models ?? tenant?.models ?? ofAudience ?? agent.models;
  const routesOf = (purpose: Exclude<keyof Models, 'transcription' | 'speech'>) =>
    models[purpose].map((model) => routeTo(model, routing, profile.audience));

  const { model, instructions } = profile.variant ?? {};
  /** A copy needs a model, and a named agent must serve this audience. */
  const canRun = (tool: Tool) => {
    const other = agentOf(tool);
    return other
      ? settings.agents.get(other)?.serves.includes(profile.audience)
      : !tool.children || models.fetch.length > 0;
  };
  const narrowed: AgentSettings = {
    ...agent,
    tools: agent.tools.filter(canRun),
    resolvers: new Map(Object.entries(settings.credentials)),
    instructionsForTurn: instructions === undefined ? agent.instructionsForTurn : undefined,
    models: {
      fetch: routesOf('fetch'),
      reason: routesOf('reason'),
      compaction: routesOf('compaction'),
      judge: routesOf(models.judge.length > 0 ? 'judge' : 'fetch'),
    },
    gradingModels: { eval: routesOf('eval'), judge: routesOf('judge') },
    inputModels: {
      vision: routesOf('vision'),
      transcription: models.transcription.map((each) => routeTo(each, routing, profile.audience)),
      speech: models.speech.map((each) => routeTo(each, routing, profile.audience)),
    },
    extractions: new Map(),
    // A child learns nothing, because its task was written by a model and not by a person.
    learns: agent.learns && !profile.childTools,
    timeZone: tenant?.timeZone ?? settings.timeZone,
    checks,
    detectors,
    redacts,
    spend,
    instructions: [instructions ?? agent.instructions, tenant?.instructions, role?.instructions]
      .filter(Boolean)
      .join('\n\n'),
    audience: { fallbacks: null, ...audience },
    dataPlanes: dataPlanes.filter((plane) => allowed('dataPlanes', plane)),
    egress: tenant?.egress ?? settings.egress,
    adapt(spec): ToolSpec | null {
      if (!spec.audiences.includes(profile.audience) || !allowed('tools', spec.name)) return null;
      if (profile.childTools?.includes(spec.name) === false) return null;
      const rule = isPrivileged(spec.tier) ? rules.get(spec.name) : undefined;
      const shadow = spec.shadow || settings.shadow || tenant?.shadow === true;
      return { ...spec, shadow, autoApprove: rule === undefined ? spec.autoApprove : rule };
    },
  };
  const varied = model === undefined ? narrowed : tryModel(narrowed, model);
  if (typeof varied === 'string') return varied;
  return settings.extensions.reduce((each, { adjustAgent }) => adjustAgent?.(each, settings, profile) ?? each, varied);
}
