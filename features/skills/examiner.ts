// Has the gradeboard play scenarios with a given set of bundles.
import type { AgentSettings } from '../../activities/agents.ts';
import { PRODUCTION } from '../../activities/model-choice.ts';
import type { Services } from '../../activities/step.ts';
import { BridleError } from '../../values/errors.ts';
import { clip } from '../../values/text.ts';
import { withAgentsChanged } from '../evals/bundles.ts';
import { castAll } from '../evals/casting.ts';
import { runEval } from '../evals/run.ts';
import type { Trial } from '../evals/schema/runs.ts';
import type { Scenario } from '../evals/schema/scenario.ts';
import type { LoadedSkill } from './bundle.ts';
import type { Case } from './cases.ts';
import { withSkills } from './variants.ts';

export interface Setting {
  tenant: string;
  actor: string;
  label: string;
  skills: LoadedSkill[];
  /** The bundles to compare them with, if any. */
  before: LoadedSkill[] | undefined;
  signal: AbortSignal;
}

export interface Marks {
  /** The names of the checks that failed. They quote no trial, as an evaluation outlasts erasure. */
  problems: string[];
  passedBefore: boolean | null;
}

const MAX_PROBLEMS = 5;

const failedChecks = ({ checks }: Trial) =>
  checks
    .filter(({ passed }) => !passed)
    .slice(0, MAX_PROBLEMS)
    .map(({ name, turn }) => clip(turn ? `turn ${turn}: ${name}` : name, 300));

const servicesWith = (services: Services, skills: LoadedSkill[]) =>
  withAgentsChanged(services, (each) => withSkills(each, skills));

/** Why the scenario cannot be played at all, such as a tool that is gone. */
export async function obstacleTo(services: Services, { tenant, skills }: Setting, scenario: Scenario) {
  try {
    await castAll(servicesWith(services, skills), tenant, [scenario], [{}], {});
    return undefined;
  } catch (error) {
    if (error instanceof BridleError && error.code === 'invalid_request') return error.message;
    throw error;
  }
}

/** Gives marks by scenario. It rejects if a trial could not be run, which says nothing of the bundles. */
export async function examine(services: Services, setting: Setting, cases: Case[], threshold: number) {
  const scenarios = cases.map(({ scenario }) => scenario);
  const { skills, before, ...request } = setting;
  const marks = new Map<string, Marks>();
  if (scenarios.length === 0) return { run: null, marks, suppressedConflicts: 0 };
  const variant = (name: string, bundles: LoadedSkill[]) => ({
    name,
    model: PRODUCTION,
    adjust: (settings: AgentSettings) => withSkills(settings, bundles),
  });
  const variants = [...(before ? [variant('in force', before)] : []), variant(setting.label, skills)];
  const own = cases.filter(({ origin }) => origin === 'own').map(({ scenario }) => scenario.name);
  const examines = { bundle: setting.label, scenarios: own };
  const run = await runEval(servicesWith(services, skills), { ...request, examines, scenarios, variants, threshold });
  if (run.variants.length === 0 || run.variants.some(({ errors }) => errors > 0)) {
    const why = run.trials.find(({ error }) => error)?.error ?? run.reason;
    throw new BridleError('unavailable', `${run.id} could not play every scenario: ${clip(why ?? '', 300)}`);
  }
  for (const trial of run.trials.filter((each) => each.variant === setting.label)) {
    const was = run.trials.find((other) => other.scenario === trial.scenario && other !== trial);
    marks.set(trial.scenario, { problems: failedChecks(trial), passedBefore: was ? was.status === 'passed' : null });
  }
  return { run: run.id, marks, suppressedConflicts: run.suppressedConflicts };
}
