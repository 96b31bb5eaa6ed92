import type { Draft, EventData } from '../core/events.ts';
import { cleanJson, describeIssues, parseJson, toJson } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import {
  type Model,
  type ModelCallOptions,
  ModelError,
  type ModelReply,
  type ModelRequest,
  modelReply,
} from '../core/model.ts';
import { draftOf, tierOf } from '../core/plan.ts';
import { readCall } from '../core/rules/arguments.ts';
import { manifestOf, must, profileOf, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { clip, messageOf } from '../core/text.ts';
import { textOf } from '../core/transcript.ts';
import type { Agent } from './agents.ts';
import { checkArguments } from './arguments.ts';
import { contextOf, firstObjection, standingOf } from './context.ts';
import { deadlineFor, finish, RetryLater, type Step, whenDue } from './step.ts';

type Checks = Pick<EventData<'agent.model_responded'>, 'checks' | 'output' | 'blocked'>;

/** ACT: one attempt at one model call. The rules then gate its calls, or verify its reply. */
export function callModel(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const turn = turnOf(session);
      const { system, offered, promptVersion } = manifestOf(session);
      const request: ModelRequest = { system, tools: offered, messages: [...session.messages] };
      const draftId = must(draftOf(session), 'draft').id;
      return { request, draftId, profile: profileOf(session), turnId: turn.id, tier: tierOf(turn), promptVersion };
    },
    async ({ request, draftId, profile, ...about }) => {
      const agent = step.agents(profile);
      const { model, timeoutMs } = agent.models[about.tier];
      const draft = step.store.deltas.open(step.session, draftId);
      const deadline = deadlineFor(step, timeoutMs, { abandonable: true });
      const startedAt = Date.now();
      const answer = await deadline
        .race(ask(model, request, { signal: deadline.signal, onText: draft.write }))
        .catch((error) => asModelError(error, deadline.cause() === 'timeout', timeoutMs));
      deadline.release();
      const { provider, sampling } = model;
      const call = { ...about, provider, model: model.model, sampling, durationMs: Date.now() - startedAt };

      try {
        let fact: Draft;
        if (answer instanceof ModelError) {
          if (deadline.cause() === 'interrupted') throw new RetryLater('interrupted', 1);
          const detail = clip(answer.message, LIMITS.errorDetailChars);
          const retryAfterMs = answer.retryAfterMs === null ? null : Math.ceil(answer.retryAfterMs);
          fact = { type: 'agent.model_failed', data: { ...call, code: answer.code, retryAfterMs, detail } };
        } else {
          fact = { type: 'agent.model_responded', data: { ...call, ...answer, ...(await check(step, agent, answer)) } };
        }
        return await finish(step, () => fact);
      } finally {
        draft.discard();
      }
    },
  );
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

/** Asks the user's schemas about the reply. Their answers are recorded with it, so a replay needs none of that code. */
async function check(step: Step, agent: Agent, { parts, stop }: ModelReply): Promise<Checks> {
  const calls = parts.filter((part) => part.type === 'call');
  if (calls.length === 0) {
    const text = textOf(parts);
    return { checks: [], output: await checkOutput(agent, text), blocked: await guardOutput(step, agent, text) };
  }
  const { tools } = await agent.catalog();
  const reads = await step.store.journal.withSession(step.session, step.seq, (session) =>
    calls.map((part, index) => readCall(session, part, index, stop)),
  );
  const checks = reads.map((read) => {
    const tool = read.kind === 'tool' && tools.get(read.tool.name);
    return tool ? checkArguments(tool, read.input) : null;
  });
  return { checks: await Promise.all(checks) };
}

async function guardOutput(step: Step, { guardrails }: Agent, text: string): Promise<string | undefined> {
  if (guardrails.output.length === 0) return undefined;
  const context = await step.store.journal.withSession(step.session, step.seq, (session) =>
    contextOf(step, standingOf(session), manifestOf(session)),
  );
  return firstObjection(guardrails.output, text, context);
}

async function checkOutput({ output }: Agent, text: string): Promise<Checks['output']> {
  if (!output) return undefined;
  const json = parseJson(text.trim().replace(/^```(?:json)?([\s\S]*)```$/, '$1'));
  if (!json.ok) return { problem: `it is ${json.problem}` };
  try {
    const parsed = await output.schema.safeParseAsync(json.value);
    return parsed.success ? { value: toJson(parsed.data) } : { problem: describeIssues(parsed.error.issues) };
  } catch (error) {
    return { problem: clip(messageOf(error), LIMITS.errorDetailChars) };
  }
}
