import { type EventData, FROM_API, HARNESS_ACTOR } from '../core/events.ts';
import { planOf } from '../core/plan.ts';
import type { StepOutcome } from '../core/step.ts';
import { LATEST } from '../store/journal.ts';
import type { Step } from './step.ts';

/** Suspends a session that cannot go on, so that it does not seem to be running. `resume` takes it up again. */
export function suspend(step: Step, reason: EventData<'agent.session.suspended'>['reason']): Promise<StepOutcome> {
  return step.store.journal.withSession(step.session, LATEST, async (session, append) => {
    if (!session.suspended && !session.closing) {
      await append(FROM_API, { type: 'agent.session.suspended', data: { actor: HARNESS_ACTOR, reason } });
    }
    return { plan: planOf(session) };
  });
}
