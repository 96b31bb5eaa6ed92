// One request and its streamed reply, the same for every provider.
import { type ModelCallOptions, ModelError, type RelayOptions } from '../core/types/model.ts';
import { markLongNumbers } from '../values/numbers.ts';
import { messageOf } from '../values/text.ts';
import type { Target } from './access.ts';
import type { Dialect } from './dialect.ts';
import type { Draft } from './draft.ts';
import { readEvents, relayEvents } from './event-stream.ts';
import { streamFailure } from './failures.ts';
import type { ModelSettings } from './settings.ts';
import { accepted, send } from './transport.ts';

interface Exchange {
  target: Target;
  body: Buffer;
  draft: Draft;
  options: ModelCallOptions | RelayOptions;
}

/** Its signal aborts with the caller's, or when nothing has been heard for `ms` since it was started. */
function watchSilence(ms: number, caller: AbortSignal) {
  const ending = new AbortController();
  const end = () => ending.abort();
  let timer: NodeJS.Timeout | undefined;
  caller.addEventListener('abort', end);
  return {
    signal: ending.signal,
    start() {
      timer ??= setTimeout(end, ms);
    },
    onHeard: () => void timer?.refresh(),
    stop() {
      clearTimeout(timer);
      caller.removeEventListener('abort', end);
    },
  };
}

/** A provider that reports an error has stopped work, so the output so far bounds the bill. */
function billedFor(error: ModelError, draft: Draft, { reasoning = 'none' }: ModelSettings): ModelError {
  if (!error.unbilled || draft.mostOutputTokens === 0) return error;
  // Not every endpoint shows that its model has reasoned.
  const mostOutputTokens = reasoning === 'none' ? draft.mostOutputTokens : null;
  return new ModelError(error.code, error.message, error.retryAfterMs, { mostOutputTokens, filtered: error.filtered });
}

/** Fills `draft`, and gives why the reply stopped. Rejects with a `ModelError`, or with the signal's reason. */
export async function exchange(settings: ModelSettings, dialect: Dialect, { target, body, draft, options }: Exchange) {
  const { signal } = options;
  const decode = (await dialect.loadDecoder?.()) ?? readEvents;
  signal.throwIfAborted();
  const silence = watchSilence(settings.silenceTimeout, signal);
  if (!settings.mayStartSilent) silence.start();
  const read = dialect.reader(draft);

  function onData(data: string) {
    signal.throwIfAborted();
    silence.start();
    if (data.startsWith('[DONE]')) {
      // Some Chat Completions endpoints give no other sign that the reply is whole.
      if (settings.provider === 'openai-compatible') draft.stop ??= 'complete';
      return;
    }
    // Some providers send a call's arguments as JSON within the event, and not as text.
    const event = JSON.parse(markLongNumbers(data));
    if (event.error || event.type === 'error' || event.object === 'error') throw streamFailure(event.error ?? event);
    read(event as never);
  }

  try {
    const incoming = await accepted(await (dialect.send ?? send)(target, body, silence));
    const reading = decode(incoming, onData);
    const endRelay = 'onEvents' in options ? relayEvents(incoming, () => draft.stop !== null, options) : undefined;
    await reading;
    signal.throwIfAborted();
    if (!draft.stop && incoming.headers['content-type']?.startsWith('text/html')) {
      throw new ModelError(
        'stream_cut',
        'A web page came in place of a reply. Check baseUrl, and any proxy or sign-in before it.',
      );
    }
    if (!draft.stop) throw new ModelError('stream_cut', 'The stream ended before the reply did.');
    endRelay?.();
    return draft.stop;
  } catch (error) {
    signal.throwIfAborted();
    const failure =
      error instanceof ModelError
        ? billedFor(error, draft, settings)
        : new ModelError('stream_cut', `The stream broke: ${messageOf(error)}`);
    if (!silence.signal.aborted) throw failure;
    const message = `Nothing came for ${settings.silenceTimeout} ms. If the model is that slow, raise silenceTimeout.`;
    throw new ModelError('timeout', message, null, failure);
  } finally {
    silence.stop();
  }
}
