// An agent with a tool of each kind, and the AI SDK's own Chat to talk to it.
import { randomUUID } from 'node:crypto';
import { Chat } from '@ai-sdk/react';
import {
  DefaultChatTransport,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  lastAssistantMessageIsCompleteWithToolCalls,
} from 'ai';
import { z } from 'zod';
import { type Config, clientTool, tool } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { useProvider } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';

const order = z.object({ orderId: z.string() });
const zone = z.object({ zone: z.string() });

const tools = [
  tool({
    name: 'get_order',
    tier: 'read',
    description: 'Look up an order',
    input: order,
    run({ orderId }) {
      if (orderId === 'none') throw Object.assign(new Error('No such order'), { status: 404 });
      return orderId === 'long' ? '{"id":12345678901234567891}' : { status: 'shipped', note: 'internal-note' };
    },
  }),
  tool({ name: 'refund', tier: 'irreversible', description: 'Refund an order', input: order, run: () => 'Refunded' }),
  tool({
    name: 'cancel',
    tier: 'irreversible',
    description: 'Cancel your order',
    input: order,
    confirm: true,
    autoApprove: 'true',
    run: () => 'internal-receipt',
  }),
  tool({
    name: 'calendar',
    tier: 'read',
    description: 'Read the calendar',
    input: z.object({}),
    credentials: ['calendar'],
    run: () => 'Free',
  }),
  clientTool({ name: 'get_time_zone', tier: 'read', description: 'Read the zone', input: z.object({}), output: zone }),
  clientTool({
    name: 'share_zone',
    tier: 'irreversible',
    description: 'Share your zone',
    input: z.object({}),
    output: zone,
    confirm: true,
    autoApprove: 'true',
  }),
];

export async function useDesk(more: Config = {}) {
  const provider = await useProvider();
  const bridle = await useHarness({ models: { fetch: provider.model('anthropic') }, tools, learn: false, ...more });

  /** Opens a page on a chat, with what the server restores. `traffic` is all that the server has sent it. */
  async function page(path: string, token: string, { id = randomUUID(), query = '', body = {} } = {}) {
    const api = `${bridle.url}${path}`;
    const headers = { authorization: `Bearer ${token}` };
    const restore = async () =>
      (await (await fetch(`${api}/${encodeURIComponent(id)}/messages${query}`, { headers })).json()).messages;
    const posted: string[] = [];
    const toolCalls = [];
    const traffic: Promise<string>[] = [];
    const chat = new Chat({
      id,
      messages: await restore(),
      transport: new DefaultChatTransport({
        api: api + query,
        headers,
        body,
        async fetch(url, init) {
          if (init.body) posted.push(init.body);
          const response = await fetch(url, init);
          traffic.push(
            response
              .clone()
              .text()
              .catch(() => ''),
          );
          return response;
        },
      }),
      onToolCall: ({ toolCall }) => void toolCalls.push(toolCall),
      sendAutomaticallyWhen: (state) =>
        lastAssistantMessageIsCompleteWithToolCalls(state) ||
        lastAssistantMessageIsCompleteWithApprovalResponses(state),
    });
    return {
      chat,
      posted,
      toolCalls,
      restore,
      traffic: async () => (await Promise.all(traffic)).join(''),
      part: (type: string) => chat.lastMessage.parts.findLast((part) => part.type === type),
      says: (text: string) => until(() => chat.status === 'ready' && textsOf(chat.messages).at(-1) === text),
      reload: () => page(path, token, { id, query, body }),
      async resend(sent = posted.at(-1)) {
        const json = { ...headers, 'content-type': 'application/json' };
        return (await fetch(api, { method: 'POST', headers: json, body: sent })).text();
      },
    };
  }

  return {
    provider,
    bridle,
    staff: (options?: Parameters<typeof page>[2]) => page('/v1/chat', bridle.keys.operator, options),
    async customer(input?: string) {
      const { sessions } = bridle.operator;
      const { id } = await sessions.create({ audience: 'customer', subject: { id: randomUUID() }, input, wait: true });
      return { id, ...(await page('/v1/customer/chat', (await sessions.customerToken(id)).token)) };
    },
  };
}

export const textsOf = (messages): string[] =>
  messages.flatMap(({ parts }) =>
    parts.flatMap(({ type, text, providerMetadata }) =>
      type === 'text' && !providerMetadata?.bridle.withdrawn ? text : [],
    ),
  );
