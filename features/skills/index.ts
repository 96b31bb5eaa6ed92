// Versioned bundles of instructions, tools and guardrails, and their path to production.
import { failed } from '../../config/finding.ts';
import { messageOf } from '../../values/text.ts';
import type { Feature } from '../feature.ts';
import { composeSkills, skillsFor } from './compose.ts';
import { configuredSkills, options, requireSkillsOutOfReach } from './options.ts';
import { projectSkillOutcomes } from './outcomes.ts';
import type { routes } from './routes.ts';
import { rules } from './rules.ts';
import { skillsIn } from './store.ts';
import { bundles } from './variants.ts';

export type { SkillBundle, SkillBundleInput } from './bundle.ts';
export type {} from './options.ts';
export type {
  NewSkill,
  ProductionScore,
  SkillDecision,
  SkillDemotion,
  SkillDetail,
  SkillEvaluation,
  SkillEvaluationRequest,
  SkillScenarioResult,
  SkillStatus,
  SkillStep,
  SkillSummary,
  SkillVersion,
  SkillVersionSummary,
  SkillWarning,
} from './views.ts';

export const skills: Feature<typeof routes> = {
  name: 'skills',
  rules,
  options,
  check: requireSkillsOutOfReach,
  preflight: configuredSkills,
  diagnose: (settings) =>
    configuredSkills(settings).then(
      () => [],
      (error) => [{ check: 'Skills', ...failed(messageOf(error)) }],
    ),
  projections: [projectSkillOutcomes],
  bundles,

  async amend(store, settings, profile) {
    const all = settings.skills ?? (await skillsIn(store).inForce(profile.tenant));
    return { key: all, apply: (agent, own) => composeSkills(agent, skillsFor(all, profile), own) };
  },

  routes: () => import('./routes.ts'),

  async serve(api, startUp) {
    const { startSkills } = await import('./start.ts');
    return { services: { ...api, skills: await startSkills(api, startUp) } };
  },

  async work({ store, tenants, settings, logger }, { defer }) {
    const { demotion } = settings.skills;
    if (demotion.automatic)
      defer((await import('./monitor.ts')).startSkillMonitor(store, tenants, demotion, logger).stop);
  },

  commands: async (program) => (await import('./commands/grammar.ts')).addSkillCommands(program),
};
