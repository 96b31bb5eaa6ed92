import { onTestFinished } from 'vitest';
import type { Model, ModelCallOptions, ModelReply, ModelRequest } from '../../core/model.ts';
import { type Message, originOf } from '../../core/transcript.ts';
import { modelOptions } from '../../models/options.ts';
import { type Answer, type Api, type Provider, type Script, startProvider } from '../support/provider.ts';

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
