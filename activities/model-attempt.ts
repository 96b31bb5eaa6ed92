import type { Draft, EventData } from '../core/events.ts';
import { cleanJson, describeIssues } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import {
  type Model,
  type ModelCallOptions,
  ModelError,
  type ModelReply,
  type ModelRequest,
  modelReply,
} from '../core/model.ts';
import { clip, messageOf } from '../core/text.ts';
import type { Agent } from './agents.ts';
import { deadlineFor, RetryLater, type Step } from './step.ts';

type CallRecord = Omit<EventData<'agent.model_failed'>, 'code' | 'retryAfterMs' | 'detail'>;

export interface ModelAttempt {
  about: Pick<CallRecord, 'turnId' | 'tier' | 'route' | 'promptVersion'>;
  request: ModelRequest;
  onText?(delta: string): void;
  /** The fact to commit if the model answers. */
  onReply(reply: ModelReply, record: CallRecord): Promise<Draft>;
}

/** One attempt at one model call, whatever it is for. Gives the fact to commit. */
export async function attemptModel(
  step: Step,
  agent: Agent,
  { about, request, onText = () => {}, onReply }: ModelAttempt,
): Promise<Draft> {
  const { model, timeoutMs } = agent.models[about.tier];
  const deadline = deadlineFor(step, timeoutMs, { abandonable: true });
  const startedAt = Date.now();
  const answer = await deadline
    .race(ask(model, request, { signal: deadline.signal, onText }))
    .catch((error) => asModelError(error, deadline.cause() === 'timeout', timeoutMs));
  deadline.release();
  const { provider, sampling } = model;
  const record = { ...about, provider, model: model.model, sampling, durationMs: Date.now() - startedAt };
  if (!(answer instanceof ModelError)) return onReply(answer, record);

  if (deadline.cause() === 'interrupted') throw new RetryLater('interrupted', 1);
  const detail = clip(answer.message, LIMITS.errorDetailChars);
  const retryAfterMs = answer.retryAfterMs === null ? null : Math.ceil(answer.retryAfterMs);
  return { type: 'agent.model_failed', data: { ...record, code: answer.code, retryAfterMs, detail } };
}

/** A model may be the user's own code, so its reply is not taken on trust. */
async function ask(model: Model, request: ModelRequest, options: ModelCallOptions): Promise<ModelReply> {
  const { data, error } = modelReply.safeParse(await model.call(request, options));
  if (error) throw new ModelError('request_rejected', `The reply is malformed: ${describeIssues(error.issues)}`);
  // The user's schemas must be asked about the same text that the rules will read from the log.
  return cleanJson(data);
}

function asModelError(error: unknown, timedOut: boolean, timeoutMs: number): ModelError {
  if (timedOut) return new ModelError('timeout', `No complete reply within ${timeoutMs} ms`);
  return error instanceof ModelError ? error : new ModelError('request_rejected', messageOf(error));
}
