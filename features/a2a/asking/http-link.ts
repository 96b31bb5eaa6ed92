// The client: the way to a peer's A2A server.

import type { KeyObject } from 'node:crypto';
import { AgentCard, HTTP_EXTENSION_HEADER, Message, Role, SendMessageRequest, type Task, TaskState } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { A2AError } from '@a2a-js/sdk/errors';
import { z } from 'zod';
import { quoteLongNumbers } from '../../../values/numbers.ts';
import { messageOf } from '../../../values/text.ts';
import { extensionOf, keyOfCard } from '../protocol/card.ts';
import { EXTENSION, openMessage, signedMessage, type Trust } from '../protocol/messages.ts';
import { A2A_LIMITS, type A2aFailure, ExchangeFailure } from '../schema.ts';
import type { Link, Progress } from './link.ts';

export interface Peer {
  url: string;
  apiKey?: string;
  publicKey?: KeyObject;
  requireSigning: boolean;
}

const REQUEST_MS = 20_000;

/** Follows no redirect, goes nowhere but to the peer's own origin, reads only so much, and rounds no number. */
function fetchFrom({ url }: Peer, signal?: AbortSignal): typeof fetch {
  return async (to, init) => {
    if (new URL(String(to)).origin !== new URL(url).origin) {
      throw new ExchangeFailure('policy_blocked', "Its card names an endpoint that is not at the peer's own origin.");
    }
    const signals = [AbortSignal.timeout(REQUEST_MS), ...(signal ? [signal] : [])];
    const response = await fetch(to, { ...init, redirect: 'error', signal: AbortSignal.any(signals) });
    if ([401, 403, 429].includes(response.status)) {
      await response.body?.cancel();
      throw new ExchangeFailure('refused', `It answered with HTTP ${response.status}.`);
    }
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > A2A_LIMITS.responseBytes) throw new ExchangeFailure('invalid_message', 'Its answer is over 1 MiB.');
      chunks.push(chunk);
    }
    return new Response(Buffer.from(quoteLongNumbers(Buffer.concat(chunks).toString())), response);
  };
}

/** `lost` is the code for an error that leaves open whether the peer got the request. */
const failing = (lost: A2aFailure) => (error: unknown) => {
  if (error instanceof ExchangeFailure) throw error;
  throw new ExchangeFailure(error instanceof A2AError ? 'refused' : lost, messageOf(error));
};

/** Fetches the peer's card, and checks its signature. */
export async function meet(peer: Peer, signal?: AbortSignal): Promise<{ card: AgentCard; key?: KeyObject }> {
  const resolver = new DefaultAgentCardResolver({ fetchImpl: fetchFrom(peer, signal) });
  const card = await resolver.resolve(peer.url).then(AgentCard.fromJSON).catch(failing('unreachable'));
  return { card, key: await keyOfCard(card, peer.publicKey) };
}

/** How a Bridle server refuses a message that it already has. */
const repeated = z.object({ data: z.tuple([z.object({ metadata: z.object({ taskId: z.string() }) })]) });

export async function linkTo(peer: Peer, ownKey: KeyObject, signal: AbortSignal): Promise<Link> {
  const { card, key } = await meet(peer, signal);
  const signs = extensionOf(card) !== undefined;
  const fetchImpl = fetchFrom(peer, signal);
  const transports = [new JsonRpcTransportFactory({ fetchImpl }), new RestTransportFactory({ fetchImpl })];
  const endpoint = card.supportedInterfaces.find(
    ({ protocolBinding, protocolVersion }) =>
      protocolVersion.startsWith('1.') && transports.some(({ protocolName }) => protocolName === protocolBinding),
  );
  if (!endpoint) throw new ExchangeFailure('unreachable', 'Its card offers no A2A 1.0 over JSON-RPC or REST.');
  if (peer.requireSigning && !signs) throw new ExchangeFailure('signature_required', 'It does not sign its messages.');
  const client = await new ClientFactory({ transports }).createFromAgentCard(
    AgentCard.toJSON({ ...card, supportedInterfaces: [endpoint] }) as AgentCard,
  );
  const serviceParameters = {
    ...(peer.apiKey && { Authorization: `Bearer ${peer.apiKey}` }),
    ...(signs && { [HTTP_EXTENSION_HEADER]: EXTENSION }),
  };
  // A peer that says it signs must always do so, or the signature could simply be taken off.
  const trust = { key: async () => key, required: signs };
  const get = (id: string) => client.getTask({ tenant: '', id, historyLength: 0 }, { serviceParameters });

  return {
    async send(said, again) {
      if (again && !signs) {
        throw new ExchangeFailure(
          'outcome_unknown',
          'An earlier attempt may have delivered it. It was not sent again.',
        );
      }
      const binding = { to: endpoint.url, issuedAt: new Date().toISOString() };
      const message = Message.toJSON(await signedMessage(ownKey, Role.ROLE_USER, said, binding));
      const request = SendMessageRequest.fromJSON({ message, configuration: { returnImmediately: true } });
      const result = await client
        .sendMessage(request, { serviceParameters })
        .catch((error) => {
          const taskId = again && repeated.safeParse(error).data?.data[0].metadata.taskId;
          return taskId ? get(taskId) : Promise.reject(error);
        })
        .catch(failing('outcome_unknown'));
      return progressOf(result, said.messageId, said.contextId, trust);
    },
    async look({ taskId, messageId, contextId }) {
      return progressOf(await get(taskId).catch(failing('unreachable')), messageId, contextId, trust);
    },
    async cancel({ taskId }) {
      const request = { tenant: '', id: taskId, metadata: undefined };
      await client.cancelTask(request, { serviceParameters }).catch(failing('unreachable'));
    },
  };
}

const ENDINGS: Partial<Record<TaskState, A2aFailure>> = {
  [TaskState.TASK_STATE_FAILED]: 'failed',
  [TaskState.TASK_STATE_REJECTED]: 'refused',
  [TaskState.TASK_STATE_CANCELED]: 'cancelled',
};

async function progressOf(
  result: Task | Message,
  inReplyTo: string,
  knownContext: string | undefined,
  trust: Trust,
): Promise<Progress> {
  const contextId = knownContext ?? (result.contextId || inReplyTo);
  const taskId = 'messageId' in result ? undefined : result.id;
  if ([contextId, taskId ?? ''].some(({ length }) => length > A2A_LIMITS.idChars)) {
    throw new ExchangeFailure('invalid_message', `It gave an id of over ${A2A_LIMITS.idChars} characters.`);
  }
  const about = { contextId, taskId };
  const answer = (state: 'answered' | 'needs_input', message: Message): Promise<Progress> =>
    openMessage(message, trust, { inReplyTo }).then(
      (reply) => ({ ...about, state, reply }),
      ({ code, message: detail }: ExchangeFailure) => ({ ...about, state: 'ended', code, detail }),
    );
  if ('messageId' in result) return answer('answered', result);

  const { state = TaskState.TASK_STATE_UNSPECIFIED, message } = result.status ?? {};
  const code = ENDINGS[state];
  if (code) {
    const said = message?.parts.flatMap(({ content }) => (content?.$case === 'text' ? content.value : [])).join(' ');
    return { ...about, state: 'ended', code, detail: said ? `It said: ${JSON.stringify(said)}` : 'It gave no reason.' };
  }
  const needsInput = state === TaskState.TASK_STATE_INPUT_REQUIRED;
  if (state !== TaskState.TASK_STATE_COMPLETED && !needsInput) {
    return { ...about, state: state === TaskState.TASK_STATE_AUTH_REQUIRED ? 'awaiting_approval' : 'working' };
  }
  // No signature covers an artifact, so a peer that signs is heard only through its message.
  const parts = [...result.artifacts.flatMap((artifact) => artifact.parts), ...(message?.parts ?? [])];
  const whole = { ...Message.fromJSON({}), messageId: `${inReplyTo}.reply`, parts };
  return answer(needsInput ? 'needs_input' : 'answered', trust.required && message ? message : whole);
}
