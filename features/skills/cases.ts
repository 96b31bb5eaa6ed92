// Which scenarios a version must face: its own, those that it dropped or rewrote, and those of the bundles beside it.
import { canonical } from '../../values/digest.ts';
import type { Scenario } from '../evals/schema/scenario.ts';
import type { SkillBundle } from './bundle.ts';
import type { SkillScenarioResult } from './views.ts';

export interface Case extends Pick<SkillScenarioResult, 'skill' | 'name' | 'origin'> {
  /** With its role and agent filled in, and a name that is unique among the cases. */
  scenario: Scenario;
}

export const trialNameOf = ({ skill, name, origin }: Omit<Case, 'scenario'>) =>
  `${skill}/${name}${origin === 'changed' ? ' (as it was)' : ''}`;

/** A value that both bundles apply to, or else one that the first does. */
function pick(own: string[] | undefined, other: string[] | undefined, usual: string | undefined) {
  const shared = own && other ? own.filter((each) => other.includes(each)) : (own ?? other);
  const choices = shared?.length ? shared : own;
  return !choices || (usual !== undefined && choices.includes(usual)) ? usual : choices[0];
}

export function casesFor(
  bundle: SkillBundle,
  {
    earlier,
    neighbours,
    agent,
  }: { earlier: SkillBundle | undefined; neighbours: SkillBundle[]; agent: string | undefined },
): Case[] {
  const kept = new Map(bundle.scenarios.map((scenario) => [scenario.name, canonical(scenario)]));
  const caseOf = ({ name: skill, appliesTo: own }: SkillBundle, scenario: Scenario, origin: Case['origin']): Case => {
    const named = { skill, name: scenario.name, origin };
    const profile = {
      role: scenario.role ?? pick(own.roles, bundle.appliesTo.roles, 'operator'),
      agent: scenario.agent ?? pick(own.agents, bundle.appliesTo.agents, agent),
    };
    return { ...named, scenario: { ...scenario, ...profile, name: trialNameOf(named) } };
  };
  const left = earlier?.scenarios
    .filter((scenario) => kept.get(scenario.name) !== canonical(scenario))
    .map((scenario) => caseOf(earlier, scenario, kept.has(scenario.name) ? 'changed' : 'dropped'));
  return [
    ...bundle.scenarios.map((scenario) => caseOf(bundle, scenario, 'own')),
    ...(left ?? []),
    ...neighbours.flatMap((other) => other.scenarios.map((scenario) => caseOf(other, scenario, 'other'))),
  ];
}
