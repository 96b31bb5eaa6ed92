import {
  type Model,
  type ModelCallOptions,
  ModelError,
  type ModelReply,
  type RelayOptions,
  type TokenUsage,
} from '../core/model.ts';
import { markLongNumbers } from '../core/numbers.ts';
import { messageOf } from '../core/text.ts';
import { originOf } from '../core/transcript.ts';
import { joinBody } from './body-memory.ts';
import { loadPricer, type Pricer } from './cost.ts';
import type { Connection, Dialect } from './dialect.ts';
import { Draft } from './draft.ts';
import { readEvents, relayEvents } from './event-stream.ts';
import { presentable, requestFailure, streamFailure } from './failures.ts';
import { bodyWriter } from './request-body.ts';
import { type ModelSettings, samplingOf, secretsOf } from './settings.ts';

/** Counts that do not add up are no better than none, and must not lower a session's spend. */
function isCredible(usage: TokenUsage): boolean {
  const areCounts = Object.values(usage).every((count) => Number.isSafeInteger(count) && count >= 0);
  return areCounts && usage.inputTokens > 0 && usage.cacheReadTokens + usage.cacheWriteTokens <= usage.inputTokens;
}

/** One streamed call, the same for every provider. The SDK supplies the address, headers and HTTP errors. */
export function createModel(settings: ModelSettings, dialect: Dialect): Model {
  const origin = originOf(settings);
  const writeBody = bodyWriter(dialect, origin, settings.maxOutputTokens);
  let connecting: Promise<Connection> | undefined;
  let pricing: Promise<Pricer> | undefined;

  async function price(usage: TokenUsage) {
    pricing ??= loadPricer(settings);
    return (await pricing)(usage);
  }

  async function exchange(connection: Connection, body: Buffer, options: ModelCallOptions | RelayOptions) {
    const { signal } = options;
    let hasConnected = false;
    const onConnected = () => {
      hasConnected = true;
    };
    const incoming = await connection
      .post(body, { cancel: signal, onConnected })
      .catch((error) => Promise.reject(requestFailure(error, hasConnected)));

    const draft = new Draft('onText' in options ? options.onText : () => {});
    const read = dialect.reader(draft);
    const reading = (connection.read ?? readEvents)(incoming, (data) => {
      signal.throwIfAborted();
      if (data.startsWith('[DONE]')) {
        // Some Chat Completions endpoints give no other sign that the reply is whole.
        if (settings.provider === 'openai-compatible') draft.stop ??= 'complete';
        return;
      }
      // Some providers send a call's arguments as JSON within the event, and not as text.
      const event = JSON.parse(markLongNumbers(data));
      if (event.error || event.type === 'error') throw streamFailure(event.error ?? event);
      read(event as never);
    });
    const endRelay = 'onEvents' in options ? relayEvents(incoming, () => draft.stop !== null, options) : undefined;
    await reading;
    signal.throwIfAborted();

    const { stop, version, usage } = draft;
    if (!stop) throw new ModelError('stream_cut', 'The stream ended before the reply did.');
    endRelay?.();
    return { parts: draft.finishedParts(), stop, version, usage: usage && isCredible(usage) ? usage : null };
  }

  async function attempt(bodyOf: () => Buffer, options: ModelCallOptions | RelayOptions): Promise<ModelReply> {
    connecting ??= dialect.connect();
    const connection = await connecting;
    options.signal.throwIfAborted();
    const reply = await exchange(connection, bodyOf(), options).catch((error) => {
      options.signal.throwIfAborted();
      const failure =
        error instanceof ModelError ? error : new ModelError('stream_cut', `The stream broke: ${messageOf(error)}`);
      throw presentable(failure, origin, secretsOf(settings));
    });
    return { ...reply, costUsd: reply.usage && (await price(reply.usage)) };
  }

  return {
    provider: settings.provider,
    model: settings.model,
    sampling: samplingOf(settings),
    privacy: settings.privacy,
    contextWindow: settings.contextWindow,
    price,
    call: (request, options) => attempt(() => writeBody(request), options),
    ...(settings.provider === 'openai-compatible' && {
      relay: (body, options) => attempt(() => joinBody([Buffer.from(body)]), options),
    }),
  };
}
