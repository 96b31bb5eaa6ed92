// All that comes before a model is called: routing, masking, and a reservation, committed as one.

import {
  type Account,
  capPassed,
  dayOf,
  type Grant,
  grantFor,
  nearCaps,
  type Quote,
  type Shortfall,
} from '../core/budget.ts';
import { changesFor } from '../core/chat/request.ts';
import type { ModelPurpose, RouteReason } from '../core/codes.ts';
import type { Draft } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import type { ModelTier } from '../core/manifest.ts';
import type { ModelErrorCode, ModelRequest, Sampling } from '../core/model.ts';
import { mostInputTokens, requestOf } from '../core/model-request.ts';
import { unmaskedChat } from '../core/privacy/chat.ts';
import type { Dictionary } from '../core/privacy/dictionary.ts';
import { maskingOf } from '../core/privacy/masking.ts';
import type { Masking } from '../core/privacy/schema.ts';
import { unmaskedPassages } from '../core/privacy/transcript.ts';
import { choiceOf, pinnedVersions } from '../core/rules/routing.ts';
import { profileOf, type Session, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { clip, messageOf } from '../core/text.ts';
import { originOf } from '../core/transcript.ts';
import { quoteFor } from '../models/quote.ts';
import type { Callable } from '../models/routing.ts';
import { accountsOf, alertsToRaise } from './accounts.ts';
import type { Agent } from './agents.ts';
import { finish, isDue, outcomeOf, RetryLater, type Step } from './step.ts';

export interface Purpose {
  tier: ModelTier;
  route: RouteReason;
}

interface Candidate {
  tier: ModelPurpose;
  route: RouteReason;
  to: Callable;
  /** The most that it is sent, if that is not the transcript. */
  inputTokens?: number;
}

/** A call that the log has recorded, and that may now be made. */
export interface Admitted extends Candidate {
  request: ModelRequest;
  quote: Quote;
  timeoutMs: number;
  /** Null if the request is not masked. */
  dictionary: Dictionary | null;
  /** Null if any version may answer. */
  pinnedTo: string[] | null;
  /** Set if a guest's own request is sent in place of `request`, with these members changed. */
  relayed: JsonObject | undefined;
  sampling: Sampling;
}

/** Whether a guest's request goes to this model as it came. */
export const isRelayed = ({ bypass, model }: Callable) => bypass !== null && model.relay !== undefined;

/** Takes from the session what `admit` needs. The second candidate, if any, is the cheaper tier. */
export function applicationOf(step: Step, session: Session, purpose: Purpose, promptVersion: string) {
  const turn = turnOf(session);
  const agent = step.agents(profileOf(session));
  const candidate = (each: Purpose): Candidate => ({ ...each, to: choiceOf(agent.models, turn, each.tier) });
  const first = candidate(purpose);
  const cheaper = purpose.tier === 'reason' && agent.costElastic && candidate({ tier: 'fetch', route: 'near_budget' });
  const second = cheaper && !cheaper.to.refused && cheaper.to.model !== first.to.model ? cheaper : undefined;
  return applicationFor(session, agent, promptVersion, first, second);
}

export function applicationFor(
  session: Session,
  agent: Agent,
  promptVersion: string,
  first: Candidate,
  second?: Candidate,
) {
  const turn = turnOf(session);
  const masks = [first, second].some((each) => each?.to.bypass === null);
  const passages = masks ? (turn.guest ? unmaskedChat : unmaskedPassages)(session) : undefined;
  return { agent, first, second, passages, progress: maskingProgress(session), turnId: turn.id, promptVersion };
}
export type Application = ReturnType<typeof applicationFor>;

const maskingProgress = ({ masks }: Session) => (masks.prompt ? masks.shown.length : -1);

/** The codes that every event of an attempt has. */
export function recordOf({ turnId, promptVersion }: Application, { tier, route, to: { model } }: Candidate) {
  return { turnId, tier, route, provider: model.provider, model: model.model, promptVersion };
}

function failure(application: Application, candidate: Candidate, code: ModelErrorCode, detail: string): Draft {
  const record = { ...recordOf(application, candidate), sampling: candidate.to.model.sampling, durationMs: 0 };
  const data = { ...record, code, retryAfterMs: null, detail: clip(detail, LIMITS.errorDetailChars) };
  return { type: 'agent.model_failed', data };
}

const UNPRICED = 'It has no known price, so a cap on money cannot be kept. Give the model a `price`.';

/** Gives the step's outcome instead if the call is not to be made. */
export async function admit(step: Step, application: Application): Promise<Admitted | StepOutcome> {
  const { agent, first, passages } = application;
  if (first.to.refused) {
    const { turnId, tier, provider, model } = recordOf(application, first);
    return finish(step, () => ({
      type: 'agent.federal_mode_routing_refused',
      data: { turnId, tier, provider, model },
    }));
  }
  let found: Awaited<ReturnType<Agent['detectors']['scan']>> | undefined;
  try {
    found = passages && (await agent.detectors.scan(passages));
  } catch (error) {
    const detail = `Nothing was sent, as it could not be masked: ${messageOf(error)}`;
    return finish(step, () => failure(application, first, 'masking_failed', detail));
  }

  const scope = step.store.scope(step.session.tenant);
  let tries = 0;
  return step.store.journal.withSession(step.session, step.seq, async (session, append) => {
    if (!isDue(session, step.id)) return outcomeOf(session, step.id);
    if (step.interrupted.aborted) throw new RetryLater('interrupted', 1);
    if (maskingProgress(session) !== application.progress) throw new RetryLater('another_attempt', 1);
    const masking = found && maskingOf(session.masks.dictionary, found.scans, found.terms);
    const day = dayOf(new Date());
    let accounts = await accountsOf(scope, session, agent.spend, { day, read: tries++ > 0 });
    let offer = await bestOffer(session, application, accounts.all, masking);
    if (!accounts.wasRead && 'cap' in offer.grant) {
      accounts = await accountsOf(scope, session, agent.spend, { day, read: true });
      offer = await bestOffer(session, application, accounts.all, masking);
    }
    const { quote, grant, ...candidate } = offer;
    const alerts = await alertsToRaise(scope, session, accounts.all, day);
    const end = async (fact: Draft) => {
      await append(step.id, [...alerts.facts, fact], alerts.guards);
      return outcomeOf(session, step.id);
    };
    const askedUsd = session.identity.budget?.usd ?? session.manifest?.skills?.caps.usd;
    if (!quote.priced && (agent.spend.capsMoney || askedUsd !== undefined)) {
      return end(failure(application, candidate, 'unpriced', UNPRICED));
    }
    if ('cap' in grant) return end({ type: 'agent.budget_exhausted', data: grant });

    const { reserved, timeoutMs } = grant;
    accounts.remember(reserved);
    // Other sessions' reservations will mostly come back, so the cap may not have been reached.
    if (capPassed(accounts.all, reserved, { withHeld: true })) {
      throw new RetryLater('awaiting_budget', 100 + Math.floor(Math.random() * 400));
    }
    const { bypass, model } = candidate.to;
    const given = turnOf(session).guest && isRelayed(candidate.to) ? session.chat.settings : undefined;
    const data = {
      ...recordOf(application, candidate),
      endpoint: candidate.to.endpoint ?? undefined,
      day,
      reserved,
      maxOutputTokens: grant.maxOutputTokens < quote.outputTokens ? grant.maxOutputTokens : undefined,
      bypass: bypass ?? undefined,
      relayed: given && changesFor(given, model.model, grant.maxOutputTokens),
      masking: bypass || Object.keys(masking ?? {}).length === 0 ? undefined : masking,
    };
    await append(step.id, [...alerts.facts, { type: 'agent.model_requested', data }], alerts.guards, accounts.limits);
    const request = requestOf(session, data);
    const chosen = given
      ? { temperature: given.temperature ?? null, topP: given.top_p ?? null, seed: given.seed ?? null }
      : model.sampling;
    const asked = request.maxOutputTokens;
    const maxOutputTokens = asked === undefined ? model.sampling.maxOutputTokens : Math.min(asked, quote.outputTokens);
    return {
      ...candidate,
      quote,
      timeoutMs,
      request,
      relayed: data.relayed,
      sampling: { ...chosen, maxOutputTokens },
      dictionary: bypass ? null : session.masks.dictionary,
      pinnedTo: pinnedVersions(session, candidate.tier, originOf(data)),
    };
  });
}

type Offer = Candidate & { quote: Quote & { priced: boolean }; grant: Grant | Shortfall };

/** Near a cap, or with too little left for it, the stronger model gives way to a cheaper one. */
async function bestOffer(
  session: Session,
  { first, second }: Application,
  accounts: Account[],
  masking: Masking | undefined,
): Promise<Offer> {
  const offerOf = async (candidate: Candidate): Promise<Offer> => {
    const { to, tier } = candidate;
    // A summary or an extraction is asked for in a request of its own, which no earlier count covers.
    const origin = tier === 'compaction' || tier === 'extraction' ? '' : originOf(to.model);
    const quote = await quoteFor(
      to,
      candidate.inputTokens ?? mostInputTokens(session, origin, to.bypass ? undefined : masking),
    );
    return { ...candidate, quote, grant: grantFor(accounts, quote) };
  };
  const wanted = await offerOf(first);
  if (!second || !('cap' in wanted.grant || nearCaps(accounts).length > 0)) return wanted;
  const other = await offerOf(second);
  const isCheaper = other.quote.priced && other.quote.usdPerOutputToken < wanted.quote.usdPerOutputToken;
  return isCheaper && !('cap' in other.grant) ? other : wanted;
}
