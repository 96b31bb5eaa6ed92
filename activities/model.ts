import type { EventData } from '../core/events.ts';
import { describeIssues, jsonIn, toJson } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import type { StopReason } from '../core/model.ts';
import { draftOf } from '../core/plan.ts';
import type { RestoredReply } from '../core/privacy/reply.ts';
import { readCall } from '../core/rules/arguments.ts';
import { placeholderRefusal } from '../core/rules/placeholders.ts';
import { routeOf } from '../core/rules/routing.ts';
import { manifestOf, must, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { clip, messageOf } from '../core/text.ts';
import { replyOf } from '../core/transcript.ts';
import type { Agent } from './agents.ts';
import { checkArguments } from './arguments.ts';
import { contextOf, firstObjection, standingOf } from './context.ts';
import { applicationOf } from './model-admission.ts';
import { attemptModel } from './model-attempt.ts';
import { type Step, whenDue } from './step.ts';

type Checks = Pick<EventData<'agent.model_responded'>, 'checks' | 'output' | 'blocked'>;

/** ACT: one attempt at one model call. The rules then gate its calls, or verify its reply. */
export function callModel(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const manifest = manifestOf(session);
      const application = applicationOf(step, session, routeOf(turnOf(session)), manifest.promptVersion);
      return { application, manifest, draftId: must(draftOf(session), 'draft').id };
    },
    async ({ application, manifest, draftId }) => {
      const draft = step.store.deltas.open(step.session, draftId);
      try {
        return await attemptModel(step, application, {
          schemas: manifest,
          onText: draft.write,
          onReply: async (reply, answered) => ({
            type: 'agent.model_responded',
            data: { ...answered, ...reply, ...(await check(step, application.agent, reply, answered.stop)) },
          }),
        });
      } finally {
        draft.discard();
      }
    },
  );
}

/** Asks the user's schemas about the reply. Their answers are recorded with it, so a replay needs none of that code. */
async function check(step: Step, agent: Agent, reply: RestoredReply, stop: StopReason): Promise<Checks> {
  const { parts } = reply;
  const calls = parts.filter((part) => part.type === 'call');
  if (calls.length === 0) {
    if (reply.unrestored) return { checks: [] };
    const text = replyOf(parts);
    return { checks: [], output: await checkOutput(agent, text), blocked: await guardOutput(step, agent, text) };
  }
  const { tools } = await agent.catalog();
  const reads = await step.store.journal.withSession(step.session, step.seq, (session) =>
    calls.map((part, index) => placeholderRefusal(reply, part) ?? readCall(session, part, index, stop)),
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
  const json = jsonIn(text);
  if (!json.ok) return { problem: `it is ${json.problem}` };
  try {
    const parsed = await output.schema.safeParseAsync(json.value);
    return parsed.success ? { value: toJson(parsed.data) } : { problem: describeIssues(parsed.error.issues) };
  } catch (error) {
    return { problem: clip(messageOf(error), LIMITS.errorDetailChars) };
  }
}
