import type { Draft, EventData } from '../core/events/index.ts';
import { type RestoredReply, restoreReply } from '../core/prompt/restore-reply.ts';
import { unwrapCall } from '../core/prompt/undeclared.ts';
import { callsWrittenIn } from '../core/rules/call-text.ts';
import type { Manifest } from '../core/session/manifest.ts';
import type { StepOutcome } from '../core/step.ts';
import { dayOf } from '../core/types/budget.ts';
import {
  type ModelCallOptions,
  ModelError,
  type ModelReply,
  modelReply,
  type RelayOptions,
} from '../core/types/model.ts';
import { type Part, replyOf, textOf } from '../core/types/transcript.ts';
import { chargeFor, chargeForFailure } from '../models/quote.ts';
import { streamRestorer } from '../privacy/restore.ts';
import { cleanJson, describeIssues, type JsonObject } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';
import { newAlerts, sessionAccount } from './accounts.ts';
import { type ModelCallPlan, recordOf } from './model-plan.ts';
import { type ReservedCall, reserveModelCall } from './model-reservation.ts';
import { shareOutcome } from './outage.ts';
import { deadlineFor, finish, RetryLater, type Step } from './step.ts';

/** What is recorded of a reply, whatever becomes of it. */
export type Answered = Omit<EventData<'agent.context_compacted'>, 'cut' | 'summary' | 'written'>;

export interface ModelAttempt {
  /** The schemas that guide the restoring of placeholders in tool calls and structured output. */
  schemas: Pick<Manifest, 'offered' | 'outputSchema'>;
  /** The tool whose calls stand for calls of others. */
  wrapper?: string;
  /** A reply that is calls of the offered tools, written as text, is taken for those calls. */
  callsInText?: { effects: string[] };
  onText?(delta: string): void;
  /** For an external loop's request that can go as it came. */
  relay?: Omit<RelayOptions, 'signal'> & { body(changes: JsonObject): string };
  /** The fact to commit if the model answers. */
  onReply(reply: RestoredReply, answered: Answered): Promise<Draft>;
}

/** The one path of a session's model calls, whatever they are for. It makes one attempt, and commits how that ended. */
export async function attemptModel(step: Step, planned: ModelCallPlan, attempt: ModelAttempt): Promise<StepOutcome> {
  const reservation = await reserveModelCall(step, planned);
  if ('plan' in reservation) return reservation;
  const fact = await exchange(step, planned, reservation, attempt);
  await shareOutcome(step, reservation, planned.tries, fact);
  const charged = 'charged' in fact.data ? fact.data.charged : undefined;
  return finish(step, (session) => {
    const account = sessionAccount(session, planned.agent.spend, charged);
    return [...newAlerts(session, [account], dayOf(new Date())), fact];
  });
}

async function exchange(
  step: Step,
  planned: ModelCallPlan,
  reservation: ReservedCall,
  attempt: ModelAttempt,
): Promise<Draft> {
  const { to, sampling, quote, timeoutMs, dictionary, pinnedTo } = reservation;
  const { schemas, wrapper, onReply } = attempt;
  // A pinned session streams nothing, because the version that answered is known only at the end.
  const onText = (!pinnedTo && attempt.onText) || (() => {});
  const stream = dictionary && streamRestorer(dictionary, onText);
  const deadline = deadlineFor(step, timeoutMs, { abandonable: true });
  const startedAt = Date.now();
  const answer = await deadline
    .race(ask(reservation, attempt, { signal: deadline.signal, onText: stream?.write ?? onText }))
    .catch((error) => asModelError(error, deadline.cause() === 'timeout', timeoutMs));
  deadline.release();
  const record = { ...recordOf(planned, reservation), sampling, durationMs: Date.now() - startedAt };

  if (answer instanceof ModelError) {
    if (deadline.cause() === 'interrupted') throw new RetryLater('interrupted', 1);
    const detail = clip(answer.message, LIMITS.errorDetailChars);
    const retryAfterMs = answer.retryAfterMs === null ? null : Math.ceil(answer.retryAfterMs);
    const charged = await chargeForFailure(to.model, quote, answer);
    const filtered = answer.filtered || undefined;
    return {
      type: 'agent.model_failed',
      data: { ...record, code: answer.code, retryAfterMs, charged, filtered, detail },
    };
  }
  const { parts, ...told } = answer;
  const answered = { ...record, ...told, charged: await chargeFor(to.model, quote, answer) };
  if (pinnedTo && !pinnedTo.includes(answer.version ?? '')) {
    const detail = `The session is pinned to "${pinnedTo.join('" or "')}", and "${answer.version ?? ''}" answered.`;
    return unusable(answered, 'version_mismatch', detail);
  }
  stream?.end();
  const restore = (written: Part[]) => {
    const given = wrapper ? written.map((part) => unwrapCall(wrapper, part)) : written;
    return dictionary ? restoreReply(dictionary, schemas, given) : { parts: given };
  };
  const { effects } = attempt.callsInText ?? {};
  const mayHoldCalls = effects && answer.stop !== 'refusal' && parts.every(({ type }) => type !== 'call');
  const calls = mayHoldCalls
    ? callsWrittenIn(
        replyOf(parts),
        schemas.offered.map(({ name }) => name),
        effects,
      )
    : [];
  if (calls.length === 0) return onReply(restore(parts), answered);
  // Each call was read whole, so the reply counts as complete even if the text after them was cut off.
  return onReply({ ...restore(calls), asText: textOf(parts) }, { ...answered, stop: 'complete' });
}

/** A reply that is paid for and cannot be used. */
export function unusable(
  { stop: _, ...answered }: Answered,
  code: ModelError['code'],
  detail: string,
): Draft<'agent.model_failed'> {
  return { type: 'agent.model_failed', data: { ...answered, code, retryAfterMs: null, detail } };
}

export function unrestorable(answered: Answered, { unrestored }: RestoredReply, what: string): Draft {
  const { type, data } = unusable(
    answered,
    'unmapped_placeholder',
    `${what} has a placeholder that cannot be restored`,
  );
  return { type, data: { ...data, unrestored } };
}

/** A model may be the user's own code, so its reply is not taken on trust. */
async function ask(
  { to: { model }, request, relayed }: ReservedCall,
  { relay }: ModelAttempt,
  options: ModelCallOptions,
): Promise<ModelReply> {
  const reply =
    relayed && relay
      ? model.relay?.(relay.body(relayed), { ...relay, signal: options.signal })
      : model.call(request, options);
  const { data, error } = modelReply.safeParse(await reply);
  if (error) throw new ModelError('request_rejected', `The reply is malformed: ${describeIssues(error.issues)}`);
  // The user's schemas must be asked about the same text that the rules will read from the log.
  return cleanJson(data);
}

function asModelError(error: unknown, timedOut: boolean, timeoutMs: number): ModelError {
  if (timedOut) return new ModelError('timeout', `No complete reply within ${timeoutMs} ms`);
  return error instanceof ModelError ? error : new ModelError('request_rejected', messageOf(error));
}
