import { type EventData, FROM_API, HARNESS_ACTOR } from '../core/events/index.ts';
import { planOf } from '../core/rules/plan.ts';
import type { StepOutcome } from '../core/step.ts';
import { LATEST } from '../store/journal.ts';
import type { Step } from './step.ts';

/** Suspends a session that cannot go on, so that it does not seem to be running. `resume` takes it up again. With `once`, a repeat does nothing. */
export function suspend(
  step: Step,
  reason: EventData<'agent.session.suspended'>['reason'],
  once?: string,
): Promise<StepOutcome> {
  return step.store.journal.withSession(step.session, LATEST, async (session, append) => {
    const request = once === undefined ? undefined : { key: once, digest: '' };
    if (!session.suspended && !session.closing && !(request && session.requests.has(request.key))) {
      await append(FROM_API, { type: 'agent.session.suspended', data: { actor: HARNESS_ACTOR, reason, request } });
    }
    return { plan: planOf(session) };
  });
}
