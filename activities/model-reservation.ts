// All that comes before a model is called: routing, masking, and a reservation, committed as one.

import type { Draft, EventData } from '../core/events/index.ts';
import { requestOf } from '../core/prompt/model-request.ts';
import { textDigestOf } from '../core/prompt/text-digest.ts';
import { pinnedVersions } from '../core/rules/routing.ts';
import { overlayOf } from '../core/session/rulebook.ts';
import { manifestOf, type Session, turnOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { capPassed, dayOf, type Grant, type Quote } from '../core/types/budget.ts';
import type { ModelErrorCode, ModelRequest, Sampling } from '../core/types/model.ts';
import { originOf } from '../core/types/transcript.ts';
import type { Dictionary } from '../privacy/dictionary.ts';
import { maskingOf } from '../privacy/masking.ts';
import type { Masking } from '../privacy/schema.ts';
import type { JsonObject } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';
import { accountsOf, alertsToRaise } from './accounts.ts';
import type { Agent } from './agents.ts';
import type { Relay } from './model-plan.ts';
import {
  bestOffer,
  type Candidate,
  isRelayed,
  type ModelCallPlan,
  maskingProgress,
  type Offer,
  recordOf,
} from './model-plan.ts';
import { isKnownDown } from './outage.ts';
import { finish, isDue, outcomeOf, RetryLater, type Step } from './step.ts';

/** A call that the log has recorded, and that may now be made. */
export interface ReservedCall extends Candidate {
  request: ModelRequest;
  quote: Quote;
  timeoutMs: number;
  /** Null if the request is not masked. */
  dictionary: Dictionary | null;
  /** Null if any version may answer. */
  pinnedTo: string[] | null;
  /** Set if an external loop's own request is sent in place of `request`, with these members changed. */
  relayed: JsonObject | undefined;
  sampling: Sampling;
}

function failure(
  planned: ModelCallPlan,
  candidate: Candidate,
  code: ModelErrorCode,
  detail: string,
): Draft<'agent.model_failed'> {
  const record = { ...recordOf(planned, candidate), sampling: candidate.to.model.sampling, durationMs: 0 };
  const data = { ...record, code, retryAfterMs: null, detail: clip(detail, LIMITS.errorDetailChars) };
  return { type: 'agent.model_failed', data };
}

const UNPRICED = 'It has no known price, so a cap on money cannot be kept. Give the model a `price`.';

/** Gives the step's outcome instead if the call is not to be made. */
export async function reserveModelCall(step: Step, planned: ModelCallPlan): Promise<ReservedCall | StepOutcome> {
  const { agent, first, passages } = planned;
  if (first.to.refused) {
    const { turnId, tier, provider, model } = recordOf(planned, first);
    return finish(step, () => ({
      type: 'agent.federal_mode_routing_refused',
      data: { turnId, tier, provider, model },
    }));
  }
  if (await isKnownDown(step, first, planned.tries)) {
    const { type, data } = failure(planned, first, 'provider_unavailable', 'Other sessions have found it down.');
    return finish(step, () => ({ type, data: { ...data, notSent: true } }));
  }
  let found: Awaited<ReturnType<Agent['detectors']['scan']>> | undefined;
  try {
    found = passages && (await agent.detectors.scan(passages));
  } catch (error) {
    const detail = `Nothing was sent, as it could not be masked: ${messageOf(error)}`;
    return finish(step, () => failure(planned, first, 'masking_failed', detail));
  }

  const scope = step.store.scope(step.session.tenant);
  let tries = 0;
  return step.store.journal.withSession(step.session, step.seq, async (session, append) => {
    if (!isDue(session, step.id)) return outcomeOf(session, step.id);
    if (step.interrupted.aborted) throw new RetryLater('interrupted', 1);
    if (maskingProgress(session) !== planned.progress) throw new RetryLater('another_attempt', 1);
    const masking = found && maskingOf(session.masks.dictionary, found.scans, found.terms);
    const day = dayOf(new Date());
    let accounts = await accountsOf(scope, session, agent.spend, { day, read: tries++ > 0 });
    let offer = await bestOffer(session, planned, accounts.all, masking);
    if (!accounts.wasRead && 'cap' in offer.grant) {
      accounts = await accountsOf(scope, session, agent.spend, { day, read: true });
      offer = await bestOffer(session, planned, accounts.all, masking);
    }
    const { quote, grant } = offer;
    const alerts = await alertsToRaise(scope, session, accounts.all, day);
    const end = async (fact: Draft) => {
      await append(step.id, [...alerts.facts, fact], alerts.guards);
      return outcomeOf(session, step.id);
    };
    const askedUsd = session.identity.budget?.usd ?? overlayOf(session.rulebook, manifestOf(session))?.caps.usd;
    const poolUsd = accounts.all.find((account) => account.scope === 'pool')?.caps.usd;
    if (!quote.priced && (agent.spend.capsMoney || (askedUsd ?? poolUsd) !== undefined)) {
      return end(failure(planned, offer, 'unpriced', UNPRICED));
    }
    if ('cap' in grant) return end({ type: 'agent.budget_exhausted', data: grant });

    accounts.remember(grant.reserved);
    // Other sessions' reservations will mostly come back, so the cap may not have been reached.
    if (capPassed(accounts.all, grant.reserved, { withHeld: true })) {
      throw new RetryLater('awaiting_budget', 100 + Math.floor(Math.random() * 400));
    }
    const granted = { ...offer, grant };
    const relay = isRelayed(offer.to) ? planned.relay : undefined;
    const data = { ...recordOf(planned, offer), day, ...termsOf(session, granted, masking, relay) };
    await append(step.id, [...alerts.facts, { type: 'agent.model_requested', data }], alerts.guards, accounts.limits);
    return reservedBy(session, granted, data, relay);
  });
}

type Granted = Offer & { grant: Grant };

function termsOf(session: Session, offer: Granted, masking: Masking | undefined, relay: Relay | undefined) {
  const { tier, to, quote, grant } = offer;
  const bypass = to.bypass ?? undefined;
  return {
    endpoint: to.endpoint ?? undefined,
    reserved: grant.reserved,
    priced: quote.priced || undefined,
    maxOutputTokens: grant.maxOutputTokens < quote.outputTokens ? grant.maxOutputTokens : undefined,
    mustCall: tier === 'fetch' || tier === 'reason' ? turnOf(session).mustCall : undefined,
    textDigest: textDigestOf(session, { tier, bypass }),
    bypass,
    relayed: relay?.changesFor(to.model.model, grant.maxOutputTokens),
    masking: to.bypass || Object.keys(masking ?? {}).length === 0 ? undefined : masking,
  };
}

/** `session` is as of the commit of `data`. */
function reservedBy(
  session: Session,
  offer: Granted,
  data: EventData<'agent.model_requested'>,
  relay: Relay | undefined,
): ReservedCall {
  const { tier, route, to, quote, grant } = offer;
  const request = requestOf(session, data);
  const chosen = relay?.sampling ?? to.model.sampling;
  const asked = request.maxOutputTokens;
  const maxOutputTokens = asked === undefined ? to.model.sampling.maxOutputTokens : Math.min(asked, quote.outputTokens);
  return {
    ...{ tier, route, to, quote, request },
    timeoutMs: grant.timeoutMs,
    relayed: data.relayed,
    sampling: { ...chosen, maxOutputTokens },
    dictionary: to.bypass ? null : session.masks.dictionary,
    pinnedTo: pinnedVersions(session, tier, originOf(data)),
  };
}
