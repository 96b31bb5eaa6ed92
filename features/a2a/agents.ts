// What the config gives a session for talking with other agents, and what it takes from one that answers them.

import type { AgentSettings } from '../../activities/agents.ts';
import { invalidConfig } from '../../config/extension.ts';
import { DEFAULT_AGENT, type Settings } from '../../config/settings.ts';
import { detectorsForStrangers, tenantPolicyOf } from '../../config/tenant-policy.ts';
import { DEFAULT_TENANT, type Profile } from '../../core/types/identity.ts';
import type { Tool } from '../../core/types/tool.ts';
import { documentTools } from '../documents/tools.ts';
import type { A2aServing } from './answering/serving.ts';
import { type PeerSettings, peerTools } from './asking/tools.ts';
import type { Member } from './broker/link.ts';
import { brokerTools } from './broker/tools.ts';
import { ANSWERING_AGENTS } from './hearsay.ts';
import { BROKER_ROLE } from './schema.ts';

function peersOf({ peers, tenants, a2a }: Settings, tenant: string): Map<string, PeerSettings> {
  const all = Object.entries({ ...(tenant === DEFAULT_TENANT && peers), ...tenants.get(tenant)?.peers });
  return new Map(
    all.map(([name, peer]) => [name, { ...peer, requireSigning: peer.requireSigning ?? a2a.requireSigning }]),
  );
}

function answeringAgent({ a2a, agents }: Settings): string {
  return a2a.agent ?? (agents.size === 1 ? [...agents.keys()].join() : DEFAULT_AGENT);
}

export function servingOf(settings: Settings): A2aServing {
  const { a2a, agents } = settings;
  if (a2a.agent !== undefined && !agents.has(a2a.agent)) {
    throw invalidConfig(`a2a.agent: there is no agent "${a2a.agent}"`);
  }
  return { ...a2a, agent: answeringAgent(settings), peerOf: (tenant, name) => peersOf(settings, tenant).get(name) };
}

function toolsOfTenant(settings: Settings, tenant: string): { toPeers: Tool[]; toBroker: Tool[] } {
  const toPeers = [...peersOf(settings, tenant)].flatMap(([name, peer]) => peerTools(name, peer));
  const members = [...settings.tenants].flatMap(([name, { broker }]): Member[] =>
    broker ? [{ ...broker, tenant: name }] : [],
  );
  const self = members.find((member) => member.tenant === tenant);
  const host = {
    members,
    agent: answeringAgent(settings),
    idleTimeoutMs: settings.idleTimeoutMs,
    policies: (name: string) => tenantPolicyOf(settings, name),
  };
  return { toPeers, toBroker: self ? brokerTools(self, host) : [] };
}

/** Of any tenant, each name once. */
export function allToolsForAgents(settings: Settings): Tool[] {
  const tenants = [DEFAULT_TENANT, ...settings.tenants.keys()];
  const all = tenants.flatMap((tenant) => Object.values(toolsOfTenant(settings, tenant)).flat());
  return [...new Map(all.map((tool) => [tool.spec.name, tool])).values()];
}

/** A session that answers another agent has no memory. A partner's has nothing of the tenant's at all. */
export function amongAgents(agent: AgentSettings, settings: Settings, profile: Profile): AgentSettings {
  const { audience, workRole } = profile;
  const { toPeers, toBroker } = toolsOfTenant(settings, profile.tenant);
  const brokering = audience !== 'a2a' || workRole === BROKER_ROLE ? toBroker : [];
  const tools = [...agent.tools, ...toPeers, ...brokering];
  if (audience !== 'a2a' && audience !== 'partner') return { ...agent, tools };

  const told = (instructions: string) => [instructions, ANSWERING_AGENTS].filter(Boolean).join('\n\n');
  const answering = { ...agent, primeTokens: 0, learns: false, topics: undefined };
  if (audience === 'a2a') return { ...answering, tools, instructions: told(agent.instructions) };
  return {
    ...answering,
    instructions: told(settings.a2a.partnerInstructions),
    instructionsForTurn: undefined,
    tools: documentTools().filter(({ spec }) => spec.tier === 'read'),
    sources: [],
    detectors: detectorsForStrangers(settings, profile.tenant),
    output: null,

    adapt: (spec) => ({ ...spec, audiences: ['partner'] }),
  };
}
