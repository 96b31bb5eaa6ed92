import { type Model, type ModelCallOptions, ModelError, type ModelReply, type TokenUsage } from '../core/model.ts';
import { messageOf } from '../core/text.ts';
import { originOf } from '../core/transcript.ts';
import { loadPricer, type Pricer } from './cost.ts';
import type { Dialect, SdkClient } from './dialect.ts';
import { Draft } from './draft.ts';
import { readEvents } from './event-stream.ts';
import { presentable, requestFailure, streamFailure } from './failures.ts';
import { bodyWriter } from './request-body.ts';
import { type ModelSettings, samplingOf } from './settings.ts';
import type { Sending, StreamingResponse } from './transport.ts';

const HEADERS = { 'content-type': 'application/json' };

/** Counts that do not add up are no better than none, and must not lower a session's spend. */
function isCredible(usage: TokenUsage): boolean {
  const areCounts = Object.values(usage).every((count) => Number.isSafeInteger(count) && count >= 0);
  return areCounts && usage.cacheReadTokens + usage.cacheWriteTokens <= usage.inputTokens;
}

/** One streamed call, the same for every provider. The SDK supplies the address, headers and HTTP errors. */
export function createModel(settings: ModelSettings, dialect: Dialect): Model {
  const origin = originOf(settings);
  const writeBody = bodyWriter(dialect, origin, settings.maxOutputTokens);
  let connecting: Promise<SdkClient> | undefined;
  let pricing: Promise<Pricer> | undefined;

  async function price(usage: TokenUsage) {
    pricing ??= loadPricer(settings);
    return (await pricing)(usage);
  }

  async function exchange(client: SdkClient, body: Buffer, { signal, onText }: ModelCallOptions) {
    let hasConnected = false;
    const onConnected = () => {
      hasConnected = true;
    };
    const response = await client
      .post(dialect.path, { body, headers: HEADERS, fetchOptions: { cancel: signal, onConnected } satisfies Sending })
      .asResponse()
      .catch((error) => Promise.reject(requestFailure(error, hasConnected)));

    const draft = new Draft(onText);
    const read = dialect.reader(draft);
    await readEvents((response as StreamingResponse).incoming, (data) => {
      signal.throwIfAborted();
      if (data.startsWith('[DONE]')) {
        // Some Chat Completions endpoints give no other sign that the reply is whole.
        if (settings.provider === 'openai-compatible') draft.stop ??= 'complete';
        return;
      }
      const event = JSON.parse(data);
      if (event.error || event.type === 'error') throw streamFailure(event.error ?? event);
      read(event as never);
    });
    signal.throwIfAborted();

    const { stop, version, usage } = draft;
    if (!stop) throw new ModelError('stream_cut', 'The stream ended before the reply did.');
    return { parts: draft.finishedParts(), stop, version, usage: usage && isCredible(usage) ? usage : null };
  }

  return {
    provider: settings.provider,
    model: settings.model,
    sampling: samplingOf(settings),
    privacy: settings.privacy,
    contextWindow: settings.contextWindow,
    price,
    async call(request, options): Promise<ModelReply> {
      connecting ??= dialect.connect();
      const client = await connecting;
      options.signal.throwIfAborted();
      const reply = await exchange(client, writeBody(request), options).catch((error) => {
        options.signal.throwIfAborted();
        const failure =
          error instanceof ModelError ? error : new ModelError('stream_cut', `The stream broke: ${messageOf(error)}`);
        throw presentable(failure, origin, settings.apiKey);
      });
      return { ...reply, costUsd: reply.usage && (await price(reply.usage)) };
    },
  };
}
