import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Model, ModelCallOptions, ModelReply, ModelRequest } from '../../core/types/model.ts';
import { type Message, originOf } from '../../core/types/transcript.ts';
import { modelOptions } from '../../models/options.ts';
import { type Answer, type Api, type Provider, type Script, startProvider } from '../support/provider.ts';
import { streamOf } from './wire-streams.ts';

export const HELLO: Message = { role: 'user', text: 'Hello' };

/** A model whose provider gives the listed answers in turn, and closes when the test ends. */
export async function mocked(api: Api, script: Script | Answer[], extra?: Parameters<Provider['model']>[1]) {
  const provider = await startProvider(Array.isArray(script) ? (_, index) => script[index] ?? { text: 'Ok' } : script);
  onTestFinished(() => provider.close());
  return { provider, model: modelOptions.parse(provider.model(api, extra)).model };
}

export function ask(
  model: Model,
  request: Partial<ModelRequest> = {},
  { signal = new AbortController().signal, onText = () => {} }: Partial<ModelCallOptions> = {},
): Promise<ModelReply> {
  return model.call({ system: '', tools: [], messages: [HELLO], ...request }, { signal, onText });
}

/** The reply as it comes back from storage, followed by a result for each of its calls. */
export function exchangeOf(model: Model, { parts }: ModelReply): Message[] {
  const results = parts
    .filter((part) => part.type === 'call')
    .map(({ id, name }): Message => ({ role: 'tool', callId: id, name, text: `Result of ${name}`, isError: false }));
  return [{ role: 'assistant', origin: originOf(model), parts: JSON.parse(JSON.stringify(parts)) }, ...results];
}

export interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A server for what the mock provider has no route for. It closes when the test ends. */
export async function serve(answer: (request: Seen, response: ServerResponse) => unknown) {
  const seen: Seen[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    seen.push(request);
    await answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, seen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** The whole stream in which `api` says `text`. */
export function saying(api: Api, text: string): string {
  const { throughText, rest } = streamOf(api, 'model', { text }, 0);
  return `${throughText}${rest}`;
}
