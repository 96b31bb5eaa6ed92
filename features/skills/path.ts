// The path of a bundle: propose, evaluate, decide, promote, demote. Only the API and start-up hold it: no step does.

import { errorFields } from '../../core/logger.ts';
import { must } from '../../core/session/state.ts';
import { keyReused } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import { clip, messageOf } from '../../values/text.ts';
import { labelOf, type SkillBundle } from './bundle.ts';
import type { SkillServices } from './evaluation.ts';
import { type History, type NewStep, type StoredStep, type VersionName, versionOf } from './history.ts';
import { skillsIn } from './store.ts';
import * as next from './transitions.ts';
import type { SkillDecision } from './views.ts';

export interface Asker {
  actor: { tenant: string; id: string };
  request?: StoredStep['request'];
}

export function createSkillPath(services: SkillServices) {
  const store = skillsIn(services.store);
  const underWay = new Map<string, { stop: AbortController; done: Promise<void> }>();
  const keyOf = (tenant: string, which: VersionName) => `${tenant}/${labelOf(which)}`;

  /** A repeated request takes no step, and gives the one that it took before. */
  async function take({ actor, request }: Asker, choose: (history: History) => NewStep[], bundle?: SkillBundle) {
    let earlier: StoredStep | undefined;
    const chooseOnce = (history: History) => {
      earlier = request && history.requests.get(request.key);
      if (earlier && earlier.request?.digest !== request?.digest) throw keyReused();
      return earlier ? [] : choose(history).map((step) => ({ ...step, request }));
    };
    const [taken] = await store.take(actor.tenant, chooseOnce, bundle);
    return { step: must(taken ?? earlier, 'step'), isNew: taken !== undefined };
  }

  async function run(tenant: string, begun: StoredStep, signal: AbortSignal): Promise<void> {
    try {
      const { evaluateVersion } = await import('./evaluation.ts');
      const evaluation = await evaluateVersion(services, tenant, begun, signal);
      signal.throwIfAborted();
      await store.take(tenant, (history) => next.endEvaluation(history, begun, evaluation));
    } catch (error) {
      const note = clip(messageOf(signal.aborted ? signal.reason : error), LIMITS.errorDetailChars);
      await store.take(tenant, (history) => next.interruptEvaluation(versionOf(history, begun), begun.seq, note));
    }
  }

  function start(tenant: string, step: StoredStep): void {
    const key = keyOf(tenant, step);
    const replaced = underWay.get(key);
    replaced?.stop.abort('A later evaluation took its place.');
    const stop = new AbortController();
    const done = Promise.all([replaced?.done, run(tenant, step, stop.signal)])
      .then(
        () => {},
        (error) => services.logger.error(errorFields(error), 'Could not record the evaluation of a skill bundle'),
      )
      .finally(() => underWay.get(key)?.stop === stop && underWay.delete(key));
    underWay.set(key, { stop, done });
  }

  return {
    async propose(asker: Asker, bundle: SkillBundle, note?: string): Promise<VersionName> {
      return (await take(asker, (history) => next.propose(history, bundle, asker.actor.id, note), bundle)).step;
    },

    /** It goes on in this process after the answer. */
    async evaluate(asker: Asker, which: VersionName, options: { mayUnload: boolean }): Promise<void> {
      const { tenant, id } = asker.actor;
      const { step, isNew } = await take(asker, (history) =>
        next.beginEvaluation(versionOf(history, which), id, options),
      );
      if (isNew) start(tenant, step);
    },

    /** Resolves when this process has no evaluation of it under way. */
    evaluated: async (tenant: string, which: VersionName) => underWay.get(keyOf(tenant, which))?.done,

    decide: (asker: Asker, which: VersionName, decision: SkillDecision) =>
      take(asker, (history) => next.decide(history, versionOf(history, which), asker.actor.id, decision)),

    promote: (asker: Asker, which: VersionName) =>
      take(asker, (history) => next.promote(history, versionOf(history, which), asker.actor.id)),

    demote: (asker: Asker, which: VersionName, reason: string) =>
      take(asker, (history) => next.demote(history, versionOf(history, which), asker.actor.id, reason)),

    async stop(): Promise<void> {
      const all = [...underWay.values()];
      for (const { stop } of all) stop.abort('The harness shut down.');
      await Promise.all(all.map(({ done }) => done));
    },
  };
}

export type SkillPath = ReturnType<typeof createSkillPath>;
