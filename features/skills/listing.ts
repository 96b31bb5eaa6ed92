import { must } from '../../core/session/state.ts';
import type { Store } from '../../store/index.ts';
import { refOf, type Skill, skillOf, statusOf, type Version, type VersionName, versionOf } from './history.ts';
import { readProductionScore } from './outcomes.ts';
import { skillsIn } from './store.ts';
import { isCurrent } from './transitions.ts';
import type { SkillDetail, SkillSummary, SkillVersion, SkillVersionSummary } from './views.ts';

function versionSummary(version: Version): SkillVersionSummary {
  const { description, threshold, evaluation, steps } = version;
  const proposal = { proposedBy: steps[0].actor, proposedAt: steps[0].at };
  return {
    ...refOf(version),
    description,
    status: statusOf(version),
    score: evaluation?.score ?? null,
    threshold,
    ...proposal,
  };
}

function summary({ versions, good }: Skill): SkillSummary {
  const latest = versionSummary(must(versions.at(-1), 'version'));
  return { name: latest.name, active: good.slice(-1).map(versionSummary)[0] ?? null, latest };
}

export async function listSkills(store: Store, tenant: string): Promise<SkillSummary[]> {
  const { skills } = await skillsIn(store).history(tenant);
  return [...skills.values()].map(summary).sort((one, other) => (one.name < other.name ? -1 : 1));
}

export async function readSkill(store: Store, tenant: string, name: string): Promise<SkillDetail> {
  const skill = skillOf(await skillsIn(store).history(tenant), name);
  const steps = skill.versions.flatMap((version) => version.steps).sort((one, other) => one.seq - other.seq);
  return { ...summary(skill), versions: skill.versions.map(versionSummary).reverse(), steps };
}

export async function readVersion(store: Store, tenant: string, which: VersionName): Promise<SkillVersion> {
  const history = await skillsIn(store).history(tenant);
  const version = versionOf(history, which);
  const { bundle } = await skillsIn(store).read(tenant, version);
  const production = await readProductionScore(store.scope(tenant), version);
  const { stage, evaluation, steps } = version;
  const isStale = (stage === 'passed' || stage === 'approved') && !isCurrent(history, version);
  const fallback = stage === 'active' ? (skillOf(history, which.name).good.at(-2)?.version ?? null) : null;
  return { ...versionSummary(version), bundle, production, evaluation, isStale, fallback, steps };
}
