import type { Notice } from '../core/loop.ts';
import { planOf } from '../core/rules/plan.ts';
import type { Session } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { LATEST } from '../store/journal.ts';
import { finish, type Step } from './step.ts';

/** Answers signals with the plan that the log calls for. What a signal claims has no bearing on that. */
export function readInbox(step: Step, notices: unknown[]): Promise<StepOutcome> {
  return step.store.journal.withSession(step.session, LATEST, (session) => {
    const ignored = notices.filter((notice) => !isGenuine(session, notice)).length;
    if (ignored > 0) step.logger.warn({ ignored }, 'Ignored signals that the log does not bear out');
    return { plan: planOf(session) };
  });
}

/** The signature of an approval is verified once more, against its arguments, by the step that runs the tool. */
function isGenuine(session: Session, notice: unknown): boolean {
  const { seq, type, signature }: Partial<Notice> = notice ?? {};
  if (typeof seq !== 'number' || typeof type !== 'string' || seq > session.seq) return false;
  if (!/^openclaw\.action_(approved|rejected)$/.test(type)) return true;
  return [...session.proposals.values()].some(({ decision }) => signature && decision?.signature === signature);
}

/** Runs when the idle timeout has passed. A message that arrived first has made this step obsolete. */
export function closeIdle(step: Step): Promise<StepOutcome> {
  return finish(step, () => ({ type: 'agent.session.close_requested', data: { actor: null, reason: 'idle_timeout' } }));
}
