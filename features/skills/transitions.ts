// Which step may be taken next. Each function gives the steps to commit, or throws.

import { HARNESS_ACTOR } from '../../core/events/index.ts';
import { canonical } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { asLoaded, labelOf, SKILL_LIMITS, type SkillBundle } from './bundle.ts';
import {
  type History,
  type NewStep,
  neighboursOf,
  refOf,
  skillOf,
  statusOf,
  type Version,
  type VersionName,
  versionOf,
} from './history.ts';
import type { SkillDecision, SkillEvaluation, SkillStatus } from './views.ts';

const stepOf = ({ name, version }: VersionName, type: NewStep['type'], actor: string): NewStep => ({
  type,
  name,
  version,
  actor,
});

function requireStatus(version: Version, wanted: SkillStatus[], action: string): void {
  const status = statusOf(version);
  if (wanted.includes(status)) return;
  const why = status === 'failed' ? ` ${version.evaluation?.refusals.join(' ')}` : '';
  const needs = `it is ${status}, and must be ${wanted.join(' or ')}.`;
  throw new BridleError('not_ready', `${labelOf(version)} cannot be ${action}: ${needs}${why}`);
}

/** Whether its evaluation was made beside the bundles that are in force now. */
export function isCurrent(history: History, version: Version): boolean {
  const now = [...skillOf(history, version.name).good.slice(-1), ...neighboursOf(history, version)].map(refOf);
  return canonical(now) === canonical(version.evaluation?.against);
}

function requireCurrent(history: History, version: Version): void {
  if (isCurrent(history, version)) return;
  const message = `The bundles in force have changed since ${labelOf(version)} was evaluated. Evaluate it again`;
  throw new BridleError('stale_version', message);
}

export function propose({ skills }: History, bundle: SkillBundle, actor: string, note?: string): NewStep[] {
  const { name, description, threshold, appliesTo } = bundle;
  const version = (skills.get(name)?.versions.length ?? 0) + 1;
  if (version === 1 && skills.size >= SKILL_LIMITS.names) {
    throw new BridleError('quota_exceeded', `bundle.name: a tenant may have at most ${SKILL_LIMITS.names} bundles`);
  }
  if (version > SKILL_LIMITS.versions) {
    throw new BridleError('quota_exceeded', `bundle.name: a bundle may have at most ${SKILL_LIMITS.versions} versions`);
  }
  const outline = { description, threshold, appliesTo, digest: asLoaded(bundle).digest };
  return [{ ...stepOf({ name, version }, 'proposed', actor), outline, note }];
}

/** A new evaluation takes the place of one under way, whose process may have died. */
export function beginEvaluation(version: Version, actor: string, { mayUnload }: { mayUnload: boolean }): NewStep[] {
  if (version.stage === 'rejected') throw new BridleError('already_decided', `${labelOf(version)} was rejected`);
  if (version.stage === 'active' && !mayUnload) {
    throw new BridleError('forbidden', `${labelOf(version)} is in force, and is demoted if it fails. Ask a reviewer`);
  }
  return [stepOf(version, 'evaluating', actor)];
}

export function endEvaluation(history: History, which: VersionName, evaluation: SkillEvaluation): NewStep[] {
  const version = versionOf(history, which);
  if (version.running !== evaluation.id) return [];
  const evaluated = { ...stepOf(version, 'evaluated', HARNESS_ACTOR), evaluation };
  const unloads = version.stage === 'active' && !evaluation.passed;
  return [evaluated, ...(unloads ? demote(history, version, HARNESS_ACTOR, evaluation.refusals.join(' ')) : [])];
}

export function interruptEvaluation(version: Version, id: number, note: string): NewStep[] {
  return version.running === id ? [{ ...stepOf(version, 'interrupted', HARNESS_ACTOR), note }] : [];
}

export function decide(history: History, version: Version, actor: string, asked: SkillDecision): NewStep[] {
  const label = labelOf(version);
  if (asked.decision === 'reject') {
    if (version.stage === 'active') throw new BridleError('not_ready', `${label} is in force. Demote it instead`);
    if (version.stage === 'rejected') throw new BridleError('already_decided', `${label} was rejected`);
    return [{ ...stepOf(version, 'rejected', actor), note: asked.reason }];
  }
  if (version.steps[0].actor === actor) {
    throw new BridleError('own_proposal', `You proposed ${label}, so someone else must approve it`);
  }
  requireStatus(version, ['passed'], 'approved');
  if (version.evaluation?.id !== asked.evaluation) {
    throw new BridleError('stale_version', `evaluation: the latest of ${label} is ${version.evaluation?.id}. Read it`);
  }
  requireCurrent(history, version);
  const { warnings } = version.evaluation;
  const unseen = warnings.filter(({ code }) => !asked.acknowledge?.includes(code));
  if (unseen.length > 0) {
    const listed = unseen.map(({ code, detail }) => `${code}: ${detail}`).join('\n');
    throw new BridleError('unacknowledged', `acknowledge: an approval of ${label} must name each of these.\n${listed}`);
  }
  return [
    { ...stepOf(version, 'approved', actor), acknowledged: warnings.map(({ code }) => code), note: asked.reason },
  ];
}

export function promote(history: History, version: Version, actor: string): NewStep[] {
  requireStatus(version, ['approved'], 'promoted');
  requireCurrent(history, version);
  return [stepOf(version, 'promoted', actor)];
}

/** For a version that comes with the config, which is its approval. */
export function adopt(history: History, version: Version, actor: string): NewStep[] {
  if (statusOf(version) !== 'passed' || !isCurrent(history, version)) return [];
  const acknowledged = version.evaluation?.warnings.map(({ code }) => code);
  return [{ ...stepOf(version, 'approved', actor), acknowledged }, stepOf(version, 'promoted', actor)];
}

export function demote(history: History, version: Version, actor: string, note: string): NewStep[] {
  if (version.stage !== 'active') requireStatus(version, ['active'], 'demoted');
  const restored = skillOf(history, version.name).good.at(-2)?.version ?? null;
  return [{ ...stepOf(version, 'demoted', actor), note, restored }];
}

/** A demotion that returns to no earlier version. */
export function withdraw(version: Version, actor: string, note: string): NewStep[] {
  return [{ ...stepOf(version, 'demoted', actor), note, restored: null }];
}
