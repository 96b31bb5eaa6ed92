// What a step asks of the models, and which of them its budgets allow.

import { mostInputTokens } from '../core/prompt/model-request.ts';
import { passagesToMask } from '../core/prompt/text-digest.ts';
import { choiceOf } from '../core/rules/routing.ts';
import { profileOf, type Session, turnOf } from '../core/session/state.ts';
import { type Account, type Grant, grantFor, nearCaps, type Quote, type Shortfall } from '../core/types/budget.ts';
import type { ModelPurpose, ModelTier, RouteReason } from '../core/types/codes.ts';
import type { Sampling } from '../core/types/model.ts';
import { originOf } from '../core/types/transcript.ts';
import { quoteFor } from '../models/quote.ts';
import type { Callable } from '../models/routing.ts';
import type { Masking } from '../privacy/schema.ts';
import type { JsonObject } from '../values/json.ts';
import type { Agent } from './agents.ts';
import { triesOf } from './outage.ts';
import type { Step } from './step.ts';

export interface Purpose {
  tier: ModelTier;
  route: RouteReason;
}

export interface Candidate {
  tier: ModelPurpose;
  route: RouteReason;
  to: Callable;
  /** The most that it is sent, if that is not the transcript. */
  inputTokens?: number;
}

/** An external loop's own request, which goes as it came to a model that can take it. */
export interface Relay {
  sampling: Omit<Sampling, 'maxOutputTokens'>;
  changesFor(model: string, maxOutputTokens: number): JsonObject;
}

/** Whether an external loop's request goes to this model as it came. */
export const isRelayed = ({ bypass, model }: Callable) => bypass !== null && model.relay !== undefined;

/** Takes from the session what `reserveModelCall` needs. The second candidate, if any, is the cheaper tier. */
export function planModelCall(step: Step, session: Session, purpose: Purpose, promptVersion: string) {
  const turn = turnOf(session);
  const agent = step.agents(profileOf(session));
  const candidate = (each: Purpose): Candidate => ({ ...each, to: choiceOf(agent.models, turn, each.tier) });
  const first = candidate(purpose);
  const cheaper = purpose.tier === 'reason' && agent.costElastic && candidate({ tier: 'fetch', route: 'near_budget' });
  const second = cheaper && !cheaper.to.refused && cheaper.to.model !== first.to.model ? cheaper : undefined;
  return planCallTo(session, agent, promptVersion, first, second);
}

export function planCallTo(
  session: Session,
  agent: Agent,
  promptVersion: string,
  first: Candidate,
  second?: Candidate,
) {
  const turn = turnOf(session);
  const masks = [first, second].some((each) => each?.to.bypass === null);
  const passages = masks ? passagesToMask(session) : undefined;
  return {
    agent,
    first,
    second,
    passages,
    progress: maskingProgress(session),
    turnId: turn.id,
    promptVersion,
    tries: triesOf(session),
  };
}
export type ModelCallPlan = ReturnType<typeof planCallTo> & { relay?: Relay };

export const maskingProgress = ({ masks }: Session) => (masks.prompt ? masks.shown.length : -1);

/** The codes that every event of an attempt has. */
export function recordOf({ turnId, promptVersion }: ModelCallPlan, { tier, route, to: { model } }: Candidate) {
  return { turnId, tier, route, provider: model.provider, model: model.model, promptVersion };
}

export type Offer = Candidate & { quote: Quote & { priced: boolean }; grant: Grant | Shortfall };

/** Near a cap, or with too little left for it, the stronger model gives way to a cheaper one. */
export async function bestOffer(
  session: Session,
  { first, second }: ModelCallPlan,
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
