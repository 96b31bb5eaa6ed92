// What an MCP client gets: an audience's catalog, inside a session of its own.

import type { ApiServices } from '../../api/context.ts';
import { awaitIn, listingOf, submitCall } from '../../api/mcp/calls.ts';
import { answerToCopy } from '../../api/mcp/repeats.ts';
import type { ListedTool, Surface, ToolAnswer } from '../../api/mcp/transport.ts';
import { outcomeNotice, WAIT_TOOL } from '../../core/prompt/text.ts';
import type { Call } from '../../core/session/call.ts';
import { answerTo, callIdAt } from '../../core/session/outside.ts';
import { callOf, type Session } from '../../core/session/state.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { LATEST } from '../../store/journal.ts';
import { BridleError } from '../../values/errors.ts';
import { describeIssues, type JsonObject, jsonSchemaOf } from '../../values/json.ts';
import { waitInput } from './schema.ts';
import { belongsTo, type McpCaller } from './sessions.ts';

const WAIT: ListedTool = {
  name: WAIT_TOOL,
  description:
    'Wait for the outcome of a proposal, or of a call that has not ended. Call it again while it is pending.',
  inputSchema: jsonSchemaOf(waitInput),
  annotations: { readOnlyHint: true },
};

const PENDING: Partial<Record<Call['status'], string>> = {
  proposed: 'It has yet to be decided, so nothing has been done.',
  dead: 'It failed, and a person has yet to look into it.',
};

export async function endpointFor(
  services: ApiServices,
  caller: McpCaller,
  sessionOf: (caller: McpCaller) => Promise<SessionRef>,
  gone: AbortSignal,
): Promise<Surface> {
  const { store } = services;
  const catalog = await services.agents(caller.profile).catalog();

  /** Clients give up on a request that takes long, so past `mcp.wait` this says how to ask again. */
  async function answer(ref: SessionRef, callId: string, id: string): Promise<ToolAnswer> {
    const resultOf = (call: Call) => (id.startsWith('call_') ? answerTo(call) : call.result);
    const inTime = new AbortController();
    const timer = setTimeout(() => inTime.abort(), services.settings.mcp.wait);
    const signal = AbortSignal.any([gone, inTime.signal]);
    await awaitIn(store, ref, signal, (session) => resultOf(callOf(session, callId))).finally(() =>
      clearTimeout(timer),
    );
    return store.journal.withSession(ref, 0, (session) => {
      const call = callOf(session, callId);
      const meta = { 'bridle/sessionId': ref.id, 'bridle/proposalId': call.proposalId };
      const pending = `Pending. ${PENDING[call.status] ?? 'It has not ended yet, so do not repeat it.'}`;
      const { text, isError } = resultOf(call) ?? {
        text: `${pending} ${outcomeNotice(session, call, id)}`,
        isError: false,
      };
      return { text, isError, meta };
    });
  }

  async function waitFor(args: JsonObject): Promise<ToolAnswer> {
    const { data, error } = waitInput.safeParse(args);
    if (error) throw new BridleError('invalid_request', describeIssues(error.issues));
    const ref = { tenant: caller.profile.tenant, id: data.id.split('_')[1] ?? '' };
    const callId = await store.journal
      .withSession(ref, LATEST, (session) => belongsTo(session, caller) && callNamed(session, data.id))
      .catch((failure) => (failure instanceof BridleError ? undefined : Promise.reject(failure)));
    if (!callId) throw new BridleError('not_found', `You have nothing with the id ${data.id}`);
    return answer(ref, callId, data.id);
  }

  async function run(name: string, args: JsonObject, idempotencyKey: unknown): Promise<ToolAnswer> {
    try {
      const { ref, callId, isCopy } = await services.withinLoadLimit(caller.profile.tenant, async () => {
        const ref = await sessionOf(caller);
        return {
          ref,
          ...(await submitCall(store, ref, catalog, { actor: caller.actor, name, args, idempotencyKey })),
        };
      });
      const given = await answer(ref, callId, `call_${ref.id}_${callId.split('_')[1]}`);
      return isCopy
        ? await store.journal.withSession(ref, 0, (session) => answerToCopy(session, callId, given))
        : given;
    } catch (error) {
      if (error instanceof BridleError && error.code === 'session_closed') return run(name, args, idempotencyKey);
      throw error;
    }
  }

  return {
    instructions: catalog.manifest.system,
    tools: () => [...listingOf(catalog.manifest).filter(({ name }) => name !== WAIT_TOOL), WAIT],
    call: (name, args, key) => (name === WAIT_TOOL ? waitFor(args) : run(name, args, key)),
  };
}

function callNamed({ proposals, deadLetters, calls }: Session, id: string): string | undefined {
  const [kind, , seq] = id.split('_');
  if (kind === 'call') return calls.get(callIdAt(Number(seq)))?.id;
  return (proposals.get(id) ?? deadLetters.get(id))?.callId;
}
