import type { EventData } from '../core/events.ts';
import { describeIssues, parseJson, toJson } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import type { ModelReply, ModelRequest } from '../core/model.ts';
import { draftOf } from '../core/plan.ts';
import { readCall } from '../core/rules/arguments.ts';
import { routeOf } from '../core/rules/routing.ts';
import { manifestOf, must, profileOf, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { clip, messageOf } from '../core/text.ts';
import { replyOf } from '../core/transcript.ts';
import type { Agent } from './agents.ts';
import { checkArguments } from './arguments.ts';
import { contextOf, firstObjection, standingOf } from './context.ts';
import { attemptModel } from './model-attempt.ts';
import { finish, type Step, whenDue } from './step.ts';

type Checks = Pick<EventData<'agent.model_responded'>, 'checks' | 'output' | 'blocked'>;

/** ACT: one attempt at one model call. The rules then gate its calls, or verify its reply. */
export function callModel(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const turn = turnOf(session);
      const { system, offered, promptVersion } = manifestOf(session);
      const request: ModelRequest = { system, tools: offered, messages: [...session.messages] };
      const about = { turnId: turn.id, ...routeOf(turn), promptVersion };
      return { request, about, draftId: must(draftOf(session), 'draft').id, profile: profileOf(session) };
    },
    async ({ request, about, draftId, profile }) => {
      const agent = step.agents(profile);
      const draft = step.store.deltas.open(step.session, draftId);
      try {
        const fact = await attemptModel(step, agent, {
          about,
          request,
          onText: draft.write,
          onReply: async (reply, record) => ({
            type: 'agent.model_responded',
            data: { ...record, ...reply, ...(await check(step, agent, reply)) },
          }),
        });
        return await finish(step, () => fact);
      } finally {
        draft.discard();
      }
    },
  );
}

/** Asks the user's schemas about the reply. Their answers are recorded with it, so a replay needs none of that code. */
async function check(step: Step, agent: Agent, { parts, stop }: ModelReply): Promise<Checks> {
  const calls = parts.filter((part) => part.type === 'call');
  if (calls.length === 0) {
    const text = replyOf(parts);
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
  // Models put JSON in a code block, or follow it with labels as the prompt asks of sentences.
  const whole = parseJson(text);
  const inner = /```(?:json)?([\s\S]*)```/.exec(text)?.[1] ?? text.replace(/(?<=[}\]])(?:\s{0,2}\[e\d+\]){1,50}$/, '');
  const json = whole.ok ? whole : parseJson(inner);
  if (!json.ok) return { problem: `it is ${json.problem}` };
  try {
    const parsed = await output.schema.safeParseAsync(json.value);
    return parsed.success ? { value: toJson(parsed.data) } : { problem: describeIssues(parsed.error.issues) };
  } catch (error) {
    return { problem: clip(messageOf(error), LIMITS.errorDetailChars) };
  }
}
