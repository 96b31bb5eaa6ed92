// Gives each scenario its agent under each variant, and refuses what could not be graded before anything is spent.

import type { Agent, AgentSettings, Catalog } from '../../activities/agents.ts';
import { PRODUCTION, withModel } from '../../activities/model-choice.ts';
import type { Services } from '../../activities/step.ts';
import { callableIn } from '../../core/session/manifest.ts';
import type { Profile } from '../../core/types/identity.ts';
import { BridleError } from '../../values/errors.ts';
import { bundleSourceOf } from './bundles.ts';
import { gradingOf } from './options.ts';
import type { Cast } from './play.ts';
import type { VariantOptions } from './schema/runs.ts';
import { type Scenario, turnsOf } from './schema/scenario.ts';

export interface Variant extends VariantOptions {
  /** Any further change to the agent, such as other skill bundles. */
  adjust?(settings: AgentSettings): AgentSettings;
}

/** For scenarios that do not say. */
export type Defaults = Partial<Omit<Profile, 'tenant'>>;

export const invalid = (message: string) => new BridleError('invalid_request', message);

/** Whether it changes the agent in more than its skill bundles. */
export function alters({ model = PRODUCTION, instructions, tools, memory }: Variant = {}): boolean {
  return model !== PRODUCTION || instructions !== undefined || tools !== undefined || memory === false;
}

export function varied(
  settings: AgentSettings,
  { model, instructions, tools, memory, adjust }: Variant,
): AgentSettings {
  const changed: AgentSettings = {
    ...withModel(settings, model ?? (settings.gradingModels.eval.length > 0 ? 'eval' : PRODUCTION)),
    instructions: instructions ?? settings.instructions,
    instructionsForTurn: instructions === undefined ? settings.instructionsForTurn : undefined,
    primeTokens: memory === false ? 0 : settings.primeTokens,
    adapt: (spec) => (tools && !tools.includes(spec.name) ? null : settings.adapt(spec)),
  };
  return adjust?.(changed) ?? changed;
}

/** Turns the versions that a variant names into a change to the agent. */
async function withNamedSkills(services: Services, tenant: string, variant: Variant): Promise<Variant> {
  if (!variant.skills) return variant;
  const change = await bundleSourceOf(services)?.named(services.store, tenant, variant.skills);
  if (!change) throw invalid('skills: this build has no skill bundles');
  return { ...variant, adjust: (settings) => change(variant.adjust?.(settings) ?? settings) };
}

/** A misspelt name would make a check such as `noCalls` pass for ever. */
function checkNames(scenario: Scenario, agent: Agent, { tools, manifest, problems }: Catalog): void {
  const expectations = [scenario, ...turnsOf(scenario)].flatMap(({ expect }) => expect ?? []);
  const patterns = expectations.flatMap(({ calls, callsInOrder, onlyCalls, noCalls, effects }) =>
    [calls, callsInOrder, onlyCalls, noCalls, effects].flatMap((list) => list ?? []),
  );
  const aliases = new Set(manifest.tools.map(({ alias }) => alias));
  const builtIns = callableIn(manifest)
    .map(({ name }) => name)
    .filter((name) => !aliases.has(name));
  const known = new Set([...tools.keys(), ...builtIns]);
  const stray = [...patterns, ...scenario.tools, ...scenario.reviews].find(({ tool }) => !known.has(tool));
  if (stray) {
    throw invalid([`the agent has no tool "${stray.tool}". It has: ${[...known].join(', ')}`, ...problems].join('. '));
  }
  const grader = expectations
    .flatMap(({ graders = [] }) => graders)
    .find((name) => !Object.hasOwn(gradingOf(agent).graders, name));
  if (grader) throw invalid(`graders: the config's gradeboard.graders has no "${grader}"`);
}

/** For each variant, the cast of each scenario. */
export async function castAll(
  services: Services,
  tenant: string,
  scenarios: Scenario[],
  asked: Variant[],
  defaults: Defaults,
): Promise<Cast[][]> {
  const variants = await Promise.all(asked.map((variant) => withNamedSkills(services, tenant, variant)));
  const byAgent = new Map<Agent, Agent[]>();
  const casts: Cast[][] = variants.map(() => []);
  for (const scenario of scenarios) {
    const { agent = defaults.agent, audience = defaults.audience ?? 'operator' } = scenario;
    try {
      if (!agent) throw invalid('agent: the config has several agents, so name one');
      const profile = { tenant, agent, audience, workRole: scenario.role ?? defaults.workRole ?? 'operator' };
      const configured = services.agents(profile);
      checkNames(scenario, configured, await configured.catalog());
      const versions =
        byAgent.get(configured) ?? variants.map((each) => configured.vary((settings) => varied(settings, each)));
      byAgent.set(configured, versions);
      for (const [index, version] of versions.entries()) casts[index]?.push({ profile, agent: version });
    } catch (error) {
      if (!(error instanceof BridleError && error.code === 'invalid_request')) throw error;
      throw invalid(`Scenario "${scenario.name}": ${error.message}`);
    }
  }
  const catalogs = await Promise.all([...byAgent.keys()].map((agent) => agent.catalog()));
  const stray = variants
    .flatMap(({ tools = [] }) => tools)
    .find((name) => !catalogs.some(({ tools }) => tools.has(name)));
  if (stray) throw invalid(`tools: no agent of these scenarios has a tool "${stray}"`);
  return casts;
}
