// A call that waits for its result from the user's client, for the user's credentials, or for what a feature attends to.

import type { Draft } from '../core/events/index.ts';
import { FROM_API } from '../core/events/index.ts';
import { callOfStep } from '../core/rules/plan.ts';
import type { Call } from '../core/session/call.ts';
import { isDelegated } from '../core/session/children.ts';
import type { Session } from '../core/session/state.ts';
import { callOf, must, specOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { ClientPolicy, ToolSpec } from '../core/types/tool.ts';
import { LATEST } from '../store/journal.ts';
import type { Step } from './step.ts';
import { finish, RetryLater, whenDue } from './step.ts';

const pauseOf = (session: Session, { id: callId, tool }: Call, waitMs = session.identity.idleTimeoutMs) => ({
  callId,
  tool,
  until: new Date(Date.now() + waitMs).toISOString(),
});

export function awaitClient(step: Step, callId: string, { waitMs }: ClientPolicy): Promise<StepOutcome> {
  return finish(step, (session) => ({
    type: 'agent.call_paused',
    data: { ...pauseOf(session, callOf(session, callId), waitMs), awaits: 'result' },
  }));
}

/** `credentialsAt` is the session's as it was before the credentials were looked for. */
export async function awaitCredentials(
  step: Step,
  callId: string,
  names: string[],
  credentialsAt: number,
): Promise<StepOutcome> {
  const outcome = await finish(step, (session) => {
    if (session.credentialsAt !== credentialsAt) throw new RetryLater('credentials_supplied', 1);
    const call = callOf(session, callId);
    // A caller from outside holds a request open, and has no way to answer. An undo's session has no user.
    if (call.undo || (call.from && !call.background)) return withoutCredentials(call, names);
    return { type: 'agent.call_paused', data: { ...pauseOf(session, call), awaits: 'credentials', names } };
  });
  await showToParents(step, step.session, callId);
  return outcome;
}

/** The user knows only the session at the top, so each call that leads to a child's pause shows it too. */
async function showToParents(step: Step, ref: SessionRef, callId: string): Promise<void> {
  const { journal } = step.store;
  const { pause, child, parentSessionId } = await journal.withSession(ref, 0, (session) => ({
    ...session.identity,
    pause: callOf(session, callId).pause,
  }));
  if (!pause || !child || !parentSessionId) return;
  const parent = { ...ref, id: parentSessionId };
  await journal.withSession(parent, LATEST, async (session, append) => {
    const call = callOf(session, child.callId);
    const names = [...new Set([...(call.pause?.names ?? []), ...(pause.names ?? [])])];
    if (isDelegated(call))
      await append(FROM_API, {
        type: 'agent.call_paused',
        data: { ...pause, names, callId: call.id, tool: call.tool },
      });
  });
  await showToParents(step, parent, child.callId);
}

function withoutCredentials({ id: callId, tool, status }: Call, names: string[]): Draft {
  const detail = `The user's credential for ${names.join(' and ')} is missing.`;
  if (status === 'started')
    return { type: 'agent.tool_failed', data: { callId, tool, code: 'interrupted', outcomeUnknown: true, detail } };
  return {
    type: 'agent.tool_returned',
    data: { callId, tool, ok: false, source: 'harness', refused: true, durationMs: 0, text: `Not run. ${detail}` },
  };
}

/** Undefined if the tool does not pause, and in a sandbox, where it simply runs. */
export function attend(step: Step, { pauses }: ToolSpec): Promise<StepOutcome> | undefined {
  return pauses && step.extensions.find(({ attendCall }) => attendCall)?.attendCall?.(step);
}

/** Runs when a pause's time is up. An answer that came first has made this step obsolete. */
export function lapse(step: Step): Promise<StepOutcome> {
  const toolOf = (session: Session) => specOf(must(callOfStep(session, step.id), step.id));
  return whenDue(step, toolOf, (spec) => attend(step, spec) ?? giveUp(step));
}

function giveUp(step: Step): Promise<StepOutcome> {
  return finish(step, (session) => {
    const call = must(callOfStep(session, step.id), step.id);
    const { names } = must(call.pause, 'pause');
    if (names) return withoutCredentials(call, names);
    const doubt = specOf(call).tier === 'read' ? '' : ' It may or may not have run.';
    const text = `The user's device gave no result in time.${doubt}`;
    return {
      type: 'agent.tool_returned',
      data: { callId: call.id, tool: call.tool, ok: false, source: 'harness', durationMs: 0, text },
    };
  });
}
