import type { EventData } from '../core/events/index.ts';
import { manifestOf } from '../core/session/state.ts';
import type { CompiledSchema } from '../tools/schema.ts';
import { compileSchema } from '../tools/schema.ts';
import { jsonIn, toJson } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';
import type { Agent } from './agents.ts';
import { contextOf, firstObjection, infoOf } from './context.ts';
import type { Step } from './step.ts';

type Checks = Pick<EventData<'agent.model_responded'>, 'output' | 'blocked'>;

/** Asks the user's output schema and guardrails about a final reply. */
export async function checkReply(step: Step, agent: Agent, text: string): Promise<Checks> {
  const asked = await step.store.journal.withSession(step.session, step.seq, ({ turn }) => turn?.outputSchema);
  const schema = asked ? compileSchema(asked) : agent.output;
  return { output: await checkOutput(schema, text), blocked: await guardOutput(step, agent, text) };
}

async function guardOutput(step: Step, { guardrails }: Agent, text: string): Promise<string | undefined> {
  if (guardrails.output.length === 0) return undefined;
  const context = await step.store.journal.withSession(step.session, step.seq, (session) =>
    contextOf(step, infoOf(session), manifestOf(session)),
  );
  return firstObjection(guardrails.output, text, context);
}

async function checkOutput(output: CompiledSchema | null, text: string): Promise<Checks['output']> {
  if (!output) return undefined;
  const json = jsonIn(text);
  if (!json.ok) return { problem: `it is ${json.problem}` };
  try {
    const parsed = await output.parse(json.value);
    return parsed.ok ? { value: toJson(parsed.value) } : { problem: parsed.problem };
  } catch (error) {
    return { problem: clip(messageOf(error), LIMITS.errorDetailChars) };
  }
}
