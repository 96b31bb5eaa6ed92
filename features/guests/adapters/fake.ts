// The least that a guest can be: a loop over the proxy and the bridge, in this process. It adds no chance of its own,
// so with a scripted model it is deterministic.
import type { OpenAI } from 'openai';
import { parseJsonObject, toJson } from '../../../values/json.ts';
import type { GuestAdapter } from '../contract.ts';
import { soulOf } from './soul.ts';

export function fakeGuest(): GuestAdapter {
  return {
    runtime: 'fake',
    async restore(snapshot, setup) {
      const { bridge, model, signal } = setup;
      const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
      const sdk = await import('openai');
      const { completions } = new sdk.OpenAI({ baseURL: model.url, apiKey: model.token }).chat;
      const client = new Client({ name: 'fake-guest', version: '1' });
      const requestInit = { headers: { authorization: `Bearer ${bridge.token}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL(bridge.url), { requestInit }), { signal });
      const tools = (await client.listTools()).tools.map(({ name, description, inputSchema: parameters }) => ({
        type: 'function' as const,
        function: { name, description, parameters },
      }));
      const system = { role: 'system', content: `${soulOf(setup)}\n${setup.system}` } as const;
      const messages = (snapshot ?? []) as unknown as OpenAI.ChatCompletionMessageParam[];

      async function ask() {
        const request = { model: model.name, max_tokens: model.maxOutputTokens, messages: [system, ...messages] };
        const stream = completions.stream({ ...request, ...(tools.length > 0 && { tools }) }, { signal });
        const { role, content, tool_calls } = await stream.finalMessage();
        return { role, content, tool_calls };
      }

      async function call({ name, arguments: written }: OpenAI.ChatCompletionMessageFunctionToolCall.Function) {
        const args = parseJsonObject(written);
        if (!args.ok) return `Error: the arguments are ${args.problem}.`;
        const { content } = await client.callTool(
          { name, arguments: args.value },
          { signal, timeout: setup.limits.timeoutMs },
        );
        return content.map((block) => (block.type === 'text' ? block.text : '')).join('');
      }

      return {
        async runTurn(prompt) {
          messages.push({ role: 'user', content: prompt });
          // The proxy ends the run at the iteration bound.
          for (;;) {
            const reply = await ask();
            messages.push(reply);
            if (!reply.tool_calls?.length) return reply.content ?? '';
            for (const each of reply.tool_calls.filter((asked) => asked.type === 'function')) {
              messages.push({ role: 'tool', tool_call_id: each.id, content: await call(each.function) });
            }
          }
        },
        snapshot: async () => toJson(messages),
        close: () => client.close(),
      };
    },
  };
}
