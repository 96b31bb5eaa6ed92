// Sessions share what they learn of a provider's outage, so that few of them try it.
import type { Draft } from '../core/events/index.ts';
import { isPinned } from '../core/rules/routing.ts';
import { must, profileOf, type Session, turnOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { OUTAGE_ERRORS, pauseMs } from '../core/types/outage.ts';
import { originOf } from '../core/types/transcript.ts';
import type { Callable } from '../models/routing.ts';
import type { Candidate } from './model-plan.ts';
import { finish, RetryLater, type Step, whenDue } from './step.ts';

const keyOf = ({ model, endpoint }: Callable) => `${originOf(model)} ${endpoint ?? ''}`;

/** What the turn has tried so far. `isAllowedToTry` means that the `wait` step has just allowed it to try this model. */
export function triesOf(session: Session) {
  const { outage, failures, fallbacks } = turnOf(session);
  const isAllowedToTry = outage !== undefined && outage.allowed === fallbacks[outage.tier];
  return { hasWaited: outage !== undefined, isAllowedToTry, failures };
}
type Tries = ReturnType<typeof triesOf>;

/** Whether a call waits out an outage. Calls that read files never do. */
const waits = ({ route, to }: Candidate) => route !== 'preprocessing' && Boolean(to.retry?.outageMs);

export async function isKnownDown(step: Step, candidate: Candidate, { isAllowedToTry }: Tries): Promise<boolean> {
  return (
    waits(candidate) && !isAllowedToTry && !(await step.store.outages.mayTry(step.session.tenant, keyOf(candidate.to)))
  );
}

/** Tells other sessions whether the model is down, going by `fact`. A failure to tell them is ignored. */
export async function shareOutcome(
  step: Step,
  candidate: Candidate,
  { hasWaited, failures }: Tries,
  fact: Draft,
): Promise<void> {
  if (!waits(candidate)) return;
  const { outages } = step.store;
  const key = keyOf(candidate.to);
  const isDown = fact.type === 'agent.model_failed' && OUTAGE_ERRORS.has(fact.data.code);
  if (!isDown) await outages.end(step.session.tenant, key, hasWaited).catch(() => {});
  else if (hasWaited || failures + 1 >= (candidate.to.retry?.attempts ?? 1))
    await outages.note(step.session, key).catch(() => {});
}

/** Ends once one of the tier's models may be tried. Until then Temporal runs it again on a timer, and nothing is recorded. */
export function awaitProvider(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const { id: turnId, outage, fallbacks } = turnOf(session);
      const { tier, since, until } = must(outage, 'outage');
      const last = fallbacks[tier] ?? 0;
      const isHeldToOne = isPinned(session, tier);
      const routes = [...step.agents(profileOf(session)).models[tier].entries()];
      const open = routes.filter(([index, { refused }]) => !refused && (index === last || !isHeldToOne));
      return { turnId, since: Date.parse(since), until: Date.parse(until), last, open };
    },
    async ({ turnId, since, until, last, open }) => {
      const resume = (choice: number) =>
        finish(step, () => ({ type: 'agent.model_resumed', data: { turnId, choice } }));
      for (const [choice, route] of open) {
        if (await step.store.outages.mayTry(step.session.tenant, keyOf(route))) return resume(choice);
      }
      if (Date.now() >= until) return resume(last);
      throw new RetryLater('provider_down', pauseMs(Date.now() - since, Math.random()));
    },
  );
}
