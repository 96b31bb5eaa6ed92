// Taking the result of a tool that the user's client has run.

import { contextOf, firstObjection, infoOf } from '../activities/context.ts';
import { FROM_API } from '../core/events/index.ts';
import { resultDenial } from '../core/rules/denial.ts';
import type { Call } from '../core/session/call.ts';
import { overlayOf } from '../core/session/rulebook.ts';
import type { Session } from '../core/session/state.ts';
import { manifestOf, specOf } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { CallResult } from '../resources/requests.ts';
import { LATEST } from '../store/journal.ts';
import { BridleError } from '../values/errors.ts';
import { resultText } from '../values/json.ts';
import type { ApiServices, Caller, Party } from './context.ts';
import { earlierFact } from './context.ts';

function waitingCall(session: Session, callId: string): Call {
  const call = session.calls.get(callId);
  if (!call?.spec?.inClient) throw new BridleError('not_found', `There is no call ${callId} of a client tool`);
  if (call.pause?.awaits === 'result') return call;
  if (call.status === 'settled') throw new BridleError('already_resolved', 'This call has ended');
  throw new BridleError('not_ready', 'This call may not run yet');
}

/** A result that does not fit the tool's `output` is refused, and the call goes on waiting. */
export async function answerCall(
  services: ApiServices,
  caller: Caller<Party>,
  ref: SessionRef,
  callId: string,
  { result = null, error }: CallResult,
): Promise<void> {
  const { journal } = services.store;
  const due = await journal.withSession(ref, LATEST, (session) => {
    if (earlierFact(session, caller)) return undefined;
    const call = waitingCall(session, callId);
    return { name: call.tool, info: infoOf(session, call), manifest: manifestOf(session) };
  });
  if (!due) return;
  const agent = services.agents(due.info.profile);
  const tool = (await agent.catalog()).tools.get(due.name);
  if (!tool?.client)
    throw new BridleError('unavailable', `${due.name} is no longer a client tool, so its result cannot be checked`);

  let text = error;
  if (text === undefined) {
    const parsed = await tool.client.parse(result);
    if (!parsed.ok) throw new BridleError('invalid_request', `result: ${parsed.problem}`);
    text = resultText(parsed.value);
  }
  const said = text;
  const context = contextOf(services, due.info, due.manifest);
  const blocked =
    overlayOf(services.store.rulebook, due.manifest)?.objection('input', said) ??
    (await firstObjection(agent.guardrails.input, said, context));

  await journal.withSession(ref, LATEST, async (session, append) => {
    if (earlierFact(session, caller)) return;
    const call = waitingCall(session, callId);
    const withheld =
      blocked !== undefined
        ? 'Its result is withheld, as a guardrail blocked it.'
        : error === undefined && resultDenial(session, specOf(call), call.args, said);
    const outcome = { ok: error === undefined && !withheld, text: withheld || said };
    const about = { callId, tool: call.tool, source: 'client', durationMs: 0, request: caller.request } as const;
    await append(FROM_API, { type: 'agent.tool_returned', data: { ...about, ...outcome } });
  });
}
