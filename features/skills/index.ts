// Versioned bundles of instructions, tools and guardrails, and their path to production.
import { failed } from '../../config/finding.ts';
import { messageOf } from '../../values/text.ts';
import type { Feature } from '../feature.ts';
import { composeSkills, skillsFor } from './compose.ts';
import { configuredSkills, options, requireSkillsOutOfReach } from './options.ts';
import { projectSkillOutcomes } from './outcomes.ts';
import { rules } from './rules.ts';
import { skillsIn } from './store.ts';
import { bundles } from './variants.ts';

export type { SkillBundle, SkillBundleInput } from './bundle.ts';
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

export const skills: Feature = {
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

  async serve(services, startUp) {
    const [{ startSkills }, { skillRoutes }] = await Promise.all([import('./start.ts'), import('./routes.ts')]);
    const path = await startSkills(services, startUp);
    return { routes: (app) => skillRoutes(app, services, path) };
  },

  async work({ store, tenants, settings, logger }, { defer }) {
    const { demotion } = settings.skills;
    if (demotion.automatic)
      defer((await import('./monitor.ts')).startSkillMonitor(store, tenants, demotion, logger).stop);
  },

  commands: async (program) => (await import('./commands/grammar.ts')).addSkillCommands(program),
};
