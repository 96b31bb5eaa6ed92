// Gives each member of a population its agent, and refuses what could not run before anything is spent.
import type { Agent, AgentSettings } from '../../../activities/agents.ts';
import type { Services } from '../../../activities/step.ts';
import type { Profile } from '../../../core/types/identity.ts';
import { invalid, varied } from '../../evals/casting.ts';
import { gradingOf } from '../../evals/options.ts';
import type { Backend, Member, Population, Stage } from '../../evals/schema/population.ts';
import { soulOf } from '../adapters/soul.ts';

export interface Part {
  stage: Stage;
  backend: Backend;
  /** Of the configured tools, it has only the backend's enabled actions. */
  agent: Agent;
}

export interface CastMember extends Omit<Member, 'agent'> {
  profile: Profile;
  /** Its own agent, as the scenario has it. */
  agent: Agent;
  /** By backend. */
  parts: Map<string, Part>;
}

/** The agent's model in place of its guest, if it has one, with the persona ahead of its instructions. */
export function asNative({ guest, ...settings }: AgentSettings, agent: string, persona = guest?.policy.persona) {
  return persona ? { ...settings, instructions: `${soulOf({ agent, persona })}\n${settings.instructions}` } : settings;
}

function withPersona(settings: AgentSettings, { name, persona: own }: Member): AgentSettings {
  const { guest } = settings;
  const persona = { ...guest?.policy.persona, name, ...own };
  if (!guest) return asNative(settings, name, persona);
  return { ...settings, guest: { ...guest, policy: { ...guest.policy, persona } } };
}

async function partOf(agent: Agent, stage: Stage): Promise<Part> {
  const { backends } = gradingOf(agent);
  const backend = Object.hasOwn(backends, stage.name) ? backends[stage.name] : undefined;
  if (!backend) throw invalid(`backends: the config's gradeboard.backends has no "${stage.name}"`);
  const actions = Object.keys(backend.actions);
  const stray = [...(stage.enable ?? []), ...stage.exclude].find((name) => !actions.includes(name));
  if (stray) throw invalid(`backends: ${stage.name} has no action "${stray}". It has: ${actions.join(', ')}`);
  const enabled = (stage.enable ?? actions).filter((name) => !stage.exclude.includes(name));
  const { tools } = await agent.catalog();
  if (!enabled.some((name) => tools.has(name))) {
    throw invalid(`backends: a member's agent has no tool for any enabled action of ${stage.name}`);
  }
  const narrowed = agent.vary((settings) => ({
    ...settings,
    adapt: (spec) => (enabled.includes(spec.name) ? settings.adapt(spec) : null),
  }));
  return { stage, backend, agent: narrowed };
}

export function castMembers({ agents }: Services, tenant: string, plan: Population, defaultAgent?: string) {
  return Promise.all(
    plan.members.map(async (member): Promise<CastMember> => {
      const { agent: name = defaultAgent, audience } = member;
      if (!name) throw invalid(`members: the config has several agents, so name one for ${member.name}`);
      const profile = { tenant, agent: name, audience, workRole: 'operator' };
      const agent = agents(profile).vary((settings) => withPersona(varied(settings, {}), member));
      const stages = plan.backends.filter((stage) => member.backends?.includes(stage.name) ?? true);
      const parts = await Promise.all(stages.map((stage) => partOf(agent, stage)));
      return { ...member, profile, agent, parts: new Map(parts.map((part) => [part.stage.name, part])) };
    }),
  );
}
