// A tenant's bundles, as a fold over the steps that people and the harness have taken with them.

import { must } from '../../core/session/state.ts';
import { BridleError } from '../../values/errors.ts';
import { labelOf, type SkillBundle, type SkillRef } from './bundle.ts';
import type { SkillEvaluation, SkillStatus, SkillStep } from './views.ts';

/** Takes the steps that a config's `skills` folder calls for. */
export const CONFIG_ACTOR = 'bridle:config';

/** What is known of a version without reading its bundle. */
export type Outline = Pick<SkillBundle, 'description' | 'threshold' | 'appliesTo'> & { digest: string };

export interface StoredStep extends SkillStep {
  request?: { key: string; digest: string };
  outline?: Outline;
  evaluation?: SkillEvaluation;
}
export type NewStep = Omit<StoredStep, 'seq' | 'at'>;
export type VersionName = Pick<SkillRef, 'name' | 'version'>;

export interface Version extends SkillRef, Outline {
  stage: Exclude<SkillStatus, 'evaluating'>;
  /** The id of the evaluation that is under way. */
  running: number | null;
  evaluation: SkillEvaluation | null;
  steps: [StoredStep, ...StoredStep[]];
}

export interface Skill {
  versions: Version[];
  /** The version in force comes last. Before it are those that a demotion may return to. */
  good: Version[];
}

export interface History {
  seq: number;
  skills: Map<string, Skill>;
  /** By the digest of their idempotency key. */
  requests: Map<string, StoredStep>;
}

export const newHistory = (): History => ({ seq: 0, skills: new Map(), requests: new Map() });

export function skillOf({ skills }: History, name: string): Skill {
  const skill = skills.get(name);
  if (!skill) throw new BridleError('not_found', `There is no skill bundle ${name}`);
  return skill;
}

export function versionOf(history: History, { name, version }: VersionName): Version {
  const found = skillOf(history, name).versions[version - 1];
  if (!found) throw new BridleError('not_found', `There is no skill bundle ${labelOf({ name, version })}`);
  return found;
}

export const statusOf = ({ running, stage }: Version): SkillStatus => (running === null ? stage : 'evaluating');
export const refOf = ({ name, version, digest }: SkillRef): SkillRef => ({ name, version, digest });
export const inForce = ({ skills }: History): Version[] => [...skills.values()].flatMap(({ good }) => good.slice(-1));

/** The other bundles in force that can share a session with this one. */
export function neighboursOf(history: History, { name, appliesTo: own }: Version): Version[] {
  const meet = (one?: string[], other?: string[]) => !one || !other || one.some((each) => other.includes(each));
  return inForce(history).filter(
    ({ name: otherName, appliesTo: other }) =>
      otherName !== name && (['roles', 'agents', 'audiences'] as const).every((key) => meet(own[key], other[key])),
  );
}

export const promotionOf = ({ steps }: Version) => steps.findLast(({ type }) => type === 'promoted');

/** The version in force, or else the last that was: unloading a bundle does not clear what it was held to. */
export function baselineOf({ good, versions }: Skill): Version | undefined {
  const promotedAt = (version: Version) => promotionOf(version)?.seq ?? 0;
  return good.at(-1) ?? versions.filter(promotionOf).sort((one, other) => promotedAt(other) - promotedAt(one))[0];
}

export function foldStep(history: History, step: StoredStep): void {
  history.seq = step.seq;
  if (step.request) history.requests.set(step.request.key, step);
  const skill = history.skills.get(step.name) ?? { versions: [], good: [] };
  history.skills.set(step.name, skill);
  if (step.type === 'proposed') {
    const named = { name: step.name, version: step.version, ...must(step.outline, 'outline') };
    skill.versions.push({ ...named, stage: 'proposed', running: null, evaluation: null, steps: [step] });
    return;
  }
  const version = versionOf(history, step);
  version.steps.push(step);
  const setAside = (stage: Version['stage']) => {
    version.stage = stage;
    skill.good = skill.good.filter((other) => other !== version);
  };
  switch (step.type) {
    case 'evaluating':
      version.running = step.seq;
      return;
    case 'interrupted':
      version.running = null;
      return;
    case 'evaluated':
      version.running = null;
      version.evaluation = must(step.evaluation, 'evaluation');
      // A version in force that fails is demoted by the step that is committed with this one.
      if (version.stage === 'active') return;
      if (version.evaluation.passed) version.stage = 'passed';
      else setAside('failed');
      return;
    case 'approved':
      version.stage = 'approved';
      return;
    case 'rejected':
      version.running = null;
      setAside('rejected');
      return;
    case 'promoted':
      for (const earlier of skill.good.slice(-1)) earlier.stage = 'superseded';
      setAside('active');
      skill.good.push(version);
      return;
    case 'demoted':
      version.running = null;
      setAside('demoted');
      if (step.restored === null) for (const other of skill.good.splice(0)) other.stage = 'demoted';
      for (const restored of skill.good.slice(-1)) restored.stage = 'active';
  }
}
