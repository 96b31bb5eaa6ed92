// Scores a version, and works out what its approver must be shown.

import type { Services } from '../../activities/step.ts';
import { must } from '../../core/session/state.ts';
import { BridleError } from '../../values/errors.ts';
import { type LoadedSkill, labelOf, type SkillBundle } from './bundle.ts';
import { type Case, casesFor } from './cases.ts';
import { replacing } from './compose.ts';
import { examine, type Marks, obstacleTo, type Setting } from './examiner.ts';
import { baselineOf, inForce, neighboursOf, refOf, type StoredStep, skillOf, versionOf } from './history.ts';
import { skillsIn } from './store.ts';
import type { SkillEvaluation, SkillScenarioResult } from './views.ts';
import { isBroken, percent, titleOf, warningsOf } from './warnings.ts';

export interface SkillServices extends Services {
  agentNames: string[];
  defaultAgent: string | undefined;
  knowsTool(name: string): Promise<boolean>;
}

const scoreOf = (results: SkillScenarioResult[]) =>
  results.length > 0 ? results.filter(({ passed }) => passed).length / results.length : null;

function shortfall(skill: LoadedSkill, results: SkillScenarioResult[]): string | undefined {
  const score = scoreOf(results);
  const { threshold } = skill.bundle;
  if (score === null || score >= threshold) return undefined;
  const failed = results.filter(({ passed }) => !passed).map(({ name }) => `"${name}"`);
  return `${labelOf(skill)} scores ${percent(score)}, under its threshold of ${percent(threshold)}. It fails ${failed.join(', ')}.`;
}

/** A misspelt name would take a tool away, or leave an agent without its guardrails. */
async function requireKnownNames({ agentNames, knowsTool }: SkillServices, { tools = [], appliesTo }: SkillBundle) {
  const agent = appliesTo.agents?.find((name) => !agentNames.includes(name));
  if (agent) throw new BridleError('invalid_request', `appliesTo.agents: the config has no agent named "${agent}".`);
  for (const tool of tools) {
    if (await knowsTool(tool)) continue;
    throw new BridleError(
      'invalid_request',
      `tools: no agent has a tool named "${tool}", and a bundle cannot add one.`,
    );
  }
}

/** Only the version's own scenarios must be playable: another may be of a tool that is gone. */
async function play(services: Services, setting: Setting, cases: Case[], threshold: number) {
  const unplayable = new Map<string, Marks>();
  for (const { scenario } of cases.filter(({ origin }) => origin !== 'own')) {
    const obstacle = await obstacleTo(services, setting, scenario);
    if (obstacle) unplayable.set(scenario.name, { problems: [obstacle], passedBefore: null });
  }
  const playable = cases.filter(({ scenario }) => !unplayable.has(scenario.name));
  const { marks, ...rest } = await examine(services, setting, playable, threshold);
  const results = cases.map(({ scenario: { name }, ...named }): SkillScenarioResult => {
    const found = must(marks.get(name) ?? unplayable.get(name), name);
    return { ...named, ...found, passed: found.problems.length === 0 };
  });
  return { ...rest, results };
}

/** `begun` is the step that asked for it. */
export async function evaluateVersion(
  services: SkillServices,
  tenant: string,
  begun: StoredStep,
  signal: AbortSignal,
): Promise<SkillEvaluation> {
  const store = skillsIn(services.store);
  const history = await store.history(tenant);
  const skill = skillOf(history, begun.name);
  const version = versionOf(history, begun);
  const isInForce = version.stage === 'active';
  const baseline = isInForce ? undefined : baselineOf(skill);
  const beside = neighboursOf(history, version);
  const against = [...skill.good.slice(-1), ...beside].map(refOf);
  const failures = skill.versions
    .filter(({ digest }) => digest === version.digest)
    .flatMap(({ steps }) => steps.filter(({ evaluation }) => evaluation?.passed === false)).length;

  const today = await Promise.all(inForce(history).map((each) => store.read(tenant, each)));
  const candidate = await store.read(tenant, version);
  const { bundle } = candidate;
  const earlier = baseline && (await store.read(tenant, baseline)).bundle;
  const others = isInForce ? [] : today.filter(({ name }) => beside.some((each) => each.name === name));
  const neighbours = others.map((each) => each.bundle);
  await requireKnownNames(services, bundle);

  const cases = casesFor(bundle, { earlier, neighbours, agent: services.defaultAgent });
  const skills = replacing(today, [candidate]);
  const before = !isInForce && against.length > 0 ? today : undefined;
  const setting = { tenant, actor: begun.actor, label: labelOf(version), skills, before, signal };
  const { run, results, suppressedConflicts } = await play(services, setting, cases, bundle.threshold);

  const own = results.filter(({ origin }) => origin === 'own');
  const harm = others.map((other) => {
    const theirs = results.filter((result) => result.skill === other.name);
    const fall = theirs.some(isBroken) && shortfall(other, theirs);
    return fall && `Beside it, ${fall}`;
  });
  const suppressed = suppressedConflicts > 0 && 'A federal session suppressed an evidence conflict.';
  const refusals = [shortfall(candidate, own), ...harm, suppressed].filter((each) => typeof each === 'string');
  return {
    id: begun.seq,
    run,
    passed: refusals.length === 0,
    score: scoreOf(own),
    threshold: bundle.threshold,
    refusals,
    broke: [...new Set(results.filter(isBroken).map(titleOf))],
    warnings: isInForce ? [] : warningsOf({ bundle, earlier, neighbours, results, failures }),
    baseline: baseline?.version ?? null,
    against,
    scenarios: results,
  };
}
