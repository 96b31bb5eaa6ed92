// What a session did, in the terms that graders use.

import { statusOfCall } from '../../audit/sandbox/calls.ts';
import { readsOnlyMemory } from '../../audit/sandbox/tools.ts';
import type { SessionEvent } from '../../core/events/index.ts';
import { ofType } from '../../core/events/index.ts';
import { statusOf } from '../../core/rules/plan.ts';
import type { Call } from '../../core/session/call.ts';
import { labelsOf, overlayOf } from '../../core/session/rulebook.ts';
import type { Session } from '../../core/session/state.ts';
import { tidy } from '../../core/types/budget.ts';
import type { Usage } from '../../core/types/resources.ts';
import { isPrivileged } from '../../core/types/tool.ts';
import { isJsonObject, parseJsonObject } from '../../values/json.ts';
import { quoteLongNumbers } from '../../values/numbers.ts';
import type { Observation, ObservedCall } from './schema/hooks.ts';
import type { EndState } from './schema/scenario.ts';

export function bundlesOf({ rulebook, manifest }: Pick<Session, 'rulebook' | 'manifest'>): string[] {
  const overlay = manifest && overlayOf(rulebook, manifest);
  return overlay ? labelsOf(overlay) : [];
}

/** The gate keeps nothing of a call that it refuses, so this reads what the model wrote. */
function attempted({ manifest }: Session, { wire }: Call, written: string): Pick<Call, 'tool' | 'args'> {
  const spec = manifest?.tools.find(({ alias }) => alias === wire.name);
  const parsed = parseJsonObject(quoteLongNumbers(written));
  const input = parsed.ok ? parsed.value : {};
  const args = spec && isPrivileged(spec.tier) ? input.args : input;
  return { tool: spec?.name ?? wire.name, args: isJsonObject(args) ? args : {} };
}

function observeCall(session: Session, call: Call, written: string): ObservedCall {
  const { tool, args, spec, result } = call;
  if (!tool) return { ...attempted(session, call, written), kind: 'harness', status: 'refused', result: result?.text };
  const kind = !spec || readsOnlyMemory(spec) ? 'harness' : spec.tier === 'read' ? 'read' : 'effect';
  return { tool, args, kind, status: statusOfCall(session, call), result: result?.text };
}

function stateOf(session: Session): EndState {
  const status = statusOf(session);
  if (session.escalation) return 'handed_over';
  if (status === 'awaiting_approval' || status === 'needs_review') return status;
  const outcome = session.lastTurn?.end?.outcome;
  return outcome === 'replied' || outcome === 'cut_short' ? outcome : 'failed';
}

/** `events` are the latest of `session`, from a message on. `before` is its usage up to them. */
export function observe(scenario: string, session: Session, events: SessionEvent[], before: Usage): Observation {
  const messages = ofType(events, 'agent.message_received');
  const reply = ofType(events, 'agent.replied').at(-1);
  const paid = ofType(events, 'agent.model_responded', 'agent.context_compacted', 'agent.model_failed', 'agent.judged');
  const asked = ofType(events, 'agent.model_responded', 'agent.call_received').flatMap(({ type, seq, data }) =>
    type === 'agent.call_received'
      ? { id: data.callId, written: data.arguments }
      : data.parts
          .filter((part) => part.type === 'call')
          .map((part, index) => ({ id: `call_${seq}_${index}`, written: part.arguments })),
  );
  // A call that was made earlier, or by a program, belongs here too if it was decided here.
  const decided = ofType(events, 'openclaw.action_requested', 'agent.tool_called').map(({ data }) => ({
    id: data.callId,
    written: '',
  }));
  const calls = new Map([...asked, ...decided].map(({ id, written }) => [id, written]));
  return {
    scenario,
    inputs: messages.map(({ data }) => data.text),
    reply: reply && reply.seq > (messages.at(-1)?.seq ?? 0) ? reply.data : null,
    calls: [...calls].flatMap(([id, written]) => {
      const call = session.calls.get(id);
      return call ? observeCall(session, call, written) : [];
    }),
    state: stateOf(session),
    costUsd: session.usage.unpricedCalls > before.unpricedCalls ? null : tidy(session.usage.costUsd - before.costUsd),
    latencyMs: paid.reduce((sum, { data }) => sum + (data.durationMs ?? 0), 0),
    events,
  };
}
