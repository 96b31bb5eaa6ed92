import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import type { EventData } from '../core/events/index.ts';
import { type Lesson, lesson } from '../core/types/lessons.ts';
import { type StatedFact, statedFact } from '../core/types/policy.ts';
import type { Tool, ToolContext, ToolOutcome, TransportError } from '../core/types/tool.ts';
import { CredentialRejected } from '../core/types/tool.ts';
import { describeIssues, resultText, toJson } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, clipAtBreak, messageOf } from '../values/text.ts';
import { asksForRetry, kindOfError, soundsLost } from './errors.ts';
import { contentOf } from './returned.ts';

type FaultCode = EventData<'agent.tool_failed'>['code'];

/** A result goes to the model, as evidence if it is `ok`. A fault is the harness's to retry or to hand to a person. */
export type Attempt =
  | {
      kind: 'result';
      ok: boolean;
      text: string;
      facts?: StatedFact[];
      lessons?: Lesson[];
      /** The tool was not run. */
      refused?: true;
      unexplained?: true;
    }
  | {
      kind: 'fault';
      code: FaultCode;
      detail: string;
      mayHaveRun: boolean;
      /** The credential that was rejected. */
      credential?: string;
      /** The credentials that it could not be tried without. */
      missing?: string[];
    };

export function failed(reason: string): Extract<Attempt, { kind: 'result' }> {
  return { kind: 'result', ok: false, text: clipAtBreak(reason, LIMITS.errorDetailChars) || 'The tool failed.' };
}

export function refused(reason: string): Attempt {
  return { kind: 'result', ok: false, text: clipAtBreak(reason, LIMITS.errorDetailChars), refused: true };
}

export function fault(code: FaultCode, detail: string, mayHaveRun: boolean): Attempt {
  return { kind: 'fault', code, detail: clip(detail, LIMITS.errorDetailChars), mayHaveRun };
}

export const lacking = (missing: string[]): Attempt => ({
  kind: 'fault',
  code: 'credential',
  detail: '',
  mayHaveRun: false,
  missing,
});

/** Undefined unless the error rejects a credential that the tool was given. */
export function rejection(error: unknown, { credentials }: Pick<ToolContext, 'credentials'>): Attempt | undefined {
  if (!(error instanceof CredentialRejected && Object.hasOwn(credentials, error.credential))) return undefined;
  return { kind: 'fault', code: 'credential', detail: error.message, mayHaveRun: false, credential: error.credential };
}

/** A result that cannot be stored is an error for a read. An effect has still happened, so it counts as a success. */
export function succeeded(tool: Tool, value: unknown): Attempt {
  let problem: string;
  try {
    const text = resultText(value);
    if (text.length <= LIMITS.toolResultChars) return { kind: 'result', ok: true, text };
    problem = `its result has ${text.length} characters, and the limit is ${LIMITS.toolResultChars}`;
  } catch (error) {
    problem = `its result is not JSON: ${messageOf(error).split('\n')[0]}`;
  }
  return { kind: 'result', ok: tool.spec.tier !== 'read', text: `${tool.spec.name} ran, but ${problem}.` };
}

const moment = z
  .string()
  .refine(
    (text) => !Number.isNaN(Date.parse(text)) && /^\d{4}-\d\d-\d\d($|T.*(Z|[+-]\d\d:\d\d)$)/.test(text),
    'expected an ISO date, or a time with its zone',
  );
const statedFacts = z
  .array(statedFact.extend({ from: moment.optional(), to: moment.optional() }))
  .max(LIMITS.factsPerResult);

/** If a tool's `facts` fail, a read fails, as it cannot be checked for conflicts. An effect has still happened. */
function withFacts(tool: Tool, value: unknown, args: unknown): Attempt {
  const attempt = succeeded(tool, value);
  if (!tool.facts || attempt.kind !== 'result' || !attempt.ok) return attempt;
  try {
    const { data: facts, error } = statedFacts.safeParse(toJson(tool.facts(value, args)));
    if (error) throw new Error(describeIssues(error.issues));
    return { ...attempt, facts };
  } catch (error) {
    return tool.spec.tier === 'read' ? failed(`Its facts could not be read: ${messageOf(error)}`) : attempt;
  }
}

/** Keeps the valid lessons of a hook that answers in time. Nothing that the hook does changes the attempt. */
async function withLessons(
  attempt: Attempt,
  tool: Tool,
  outcome: ToolOutcome<unknown>,
  context: ToolContext,
): Promise<Attempt> {
  if (!tool.lessons || attempt.kind !== 'result' || attempt.ok !== outcome.ok) return attempt;
  try {
    const late = delay(LIMITS.lessonsWithinMs, [], { ref: false });
    const offered = await Promise.race([tool.lessons(outcome, context), late]);
    const lessons = offered.slice(0, LIMITS.lessonsPerCall).flatMap((each) => lesson.safeParse(each).data ?? []);
    return lessons.length > 0 ? { ...attempt, lessons } : attempt;
  } catch {
    return attempt;
  }
}

/** Checks the precondition, runs the tool, and reads its change back. It never rejects. */
export async function attemptTool(tool: Tool, args: unknown, context: ToolContext): Promise<Attempt> {
  let stage: 'before' | 'run' | 'after' = 'before';
  const endsAt = Date.now() + tool.spec.timeoutMs;
  try {
    const allowed = tool.precondition ? await tool.precondition(args, context) : true;
    if (allowed !== true) return refused(`Its precondition does not hold${allowed ? `: ${allowed}` : '.'}`);
    // A precondition that outlasted the timeout must not start the effect. The clock is checked as well as the signal,
    // since a process that has stalled may get the answer before its timers fire.
    if (context.signal.aborted || Date.now() > endsAt) return fault('timeout', 'Its precondition took too long', false);
    stage = 'run';
    const value = await contentOf(await tool.run(args, context), context.signal);
    stage = 'after';
    if (tool.readBack && !(await tool.readBack(args, value, context))) {
      return failed('The tool ran, but reading back did not show its change.');
    }
    return withLessons(withFacts(tool, value, args), tool, { args, ok: true, result: value }, context);
  } catch (error) {
    const message = messageOf(error);
    if (stage === 'after') return fault('transport', `It ran, but could not be read back: ${message}`, true);
    const rejected = rejection(error, context);
    if (rejected) return rejected;
    if (stage === 'run') return afterError(tool, args, error, context);
    if (context.signal.aborted) return fault('timeout', message, false);
    const mayPass = kindOfError(error) === 'transport' || asksForRetry(error);
    return mayPass ? fault('transport', message, false) : refused(message);
  }
}

/** An effect that is not idempotent has failed only if something shows that. Any other error leaves its outcome unknown. */
async function afterError(tool: Tool, args: unknown, error: unknown, context: ToolContext): Promise<Attempt> {
  const message = messageOf(error);
  const told = (doubt?: { unexplained: true }) =>
    withLessons({ ...failed(message), ...doubt }, tool, { args, ok: false, error }, context);
  const kind = kindOfError(error);
  if (kind === 'refusal' || (await holds(() => error instanceof Error && tool.isRefusal?.(error)))) return told();
  if (context.signal.aborted) return fault('timeout', message, true);
  const { tier, idempotent } = tool.spec;
  if (kind === 'transport' || (tier !== 'read' && soundsLost(message)))
    return fault('transport', message, (error as TransportError).sent !== false);
  const isRetryable = asksForRetry(error);
  if (isRetryable && (tier === 'read' || idempotent)) return fault('transport', message, true);
  if (tier === 'read') return told();
  if (idempotent) return told({ unexplained: true });
  // A `readBack` that takes the result as a parameter cannot be used here, as there is no result.
  const { readBack } = tool;
  const isAbsent = async () => readBack && readBack.length < 2 && (await readBack(args, undefined, context)) === false;
  const didNothing = !tool.reconcile && (await holds(isAbsent));
  // Asking for a retry does not show that nothing happened, so an effect gets one only once a hook has shown that.
  if (isRetryable) return fault('transport', message, !didNothing);
  return didNothing ? told() : fault('error', message, true);
}

/** Whether a hook returns true. One that throws counts as false. */
async function holds(hook: () => unknown): Promise<boolean> {
  try {
    return (await hook()) === true;
  } catch {
    return false;
  }
}
