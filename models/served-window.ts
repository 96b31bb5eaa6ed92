// The context window that a Chat Completions server really gives a model, which is often far less than the model's own.
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { ModelError, type ModelRequest } from '../core/types/model.ts';
import { textsOf } from '../core/types/transcript.ts';
import { targetOf } from './access.ts';
import type { ModelSettings } from './settings.ts';
import { send } from './transport.ts';

export interface ServedWindow {
  tokens: number;
  /** How to make it larger. */
  remedy: string;
  /** The server drops what does not fit, and does not say so. */
  truncates?: true;
}

const ANSWER_MS = 3000;
const LOAD_MS = 120_000;
/** Prose has about four characters a token, and other text fewer, so a prompt that fails by this does not fit. */
const MOST_CHARS_PER_TOKEN = 4.5;

const tokens = z.int().positive().optional().catch(undefined);
const listing = z.object({
  data: z.array(z.object({ id: z.string(), owned_by: z.string().nullish(), max_model_len: tokens })),
});
const properties = z.object({ default_generation_settings: z.object({ n_ctx: tokens }) });
const loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: tokens })) });

/** Undefined if the server has no such route. Rejects if it cannot answer now. */
async function ask<T>(settings: ModelSettings, path: string, shape: z.ZodType<T>, body?: object) {
  const target = await targetOf(settings, { path, headers: { 'content-type': body && 'application/json' } });
  const signal = AbortSignal.timeout(body ? LOAD_MS : ANSWER_MS);
  const incoming = await send(target, body && Buffer.from(JSON.stringify(body)), { signal });
  const answer = await json(incoming).catch(() => undefined);
  // llama.cpp answers so while it loads its model.
  if (incoming.statusCode === 503) throw new Error('It is not ready');
  return incoming.statusCode === 200 ? shape.safeParse(answer).data : undefined;
}

/** Ollama chooses the window when it loads a model, and tells it only from then on. */
async function ollamaWindow(root: ModelSettings): Promise<number | undefined> {
  const names = [root.model, `${root.model}:latest`].map((name) => name.toLowerCase());
  const windowIn = (running?: z.output<typeof loaded>) =>
    running?.models.find(({ name }) => names.includes(name.toLowerCase()))?.context_length;
  if (!(await ask(root, '/api/ps', loaded))) return undefined;
  // Load it even if it is loaded: another client may have loaded it with a window that this API will not get.
  const isLoaded = await ask(root, '/api/generate', z.object({}), { model: root.model, stream: false });
  if (!isLoaded) throw new Error('Ollama cannot load it');
  return windowIn(await ask(root, '/api/ps', loaded));
}

/** Null if the server does not say. Rejects if it cannot be asked now. */
export async function servedWindow(settings: ModelSettings): Promise<ServedWindow | null> {
  const models = (await ask(settings, '/models', listing.or(z.object({ data: z.null() }))))?.data;
  if (models === undefined) return null;
  const ofVllm = models?.find(({ id }) => id === settings.model)?.max_model_len;
  if (ofVllm) return { tokens: ofVllm, remedy: 'Start vLLM with a larger --max-model-len.' };

  const root = { ...settings, baseUrl: settings.baseUrl.replace(/\/v1\/?(?=\?|$)/, '') };
  if (models?.some(({ owned_by }) => owned_by === 'llamacpp')) {
    const path = `/props?${new URLSearchParams({ model: settings.model })}`;
    const ofSlot = (await ask(root, path, properties))?.default_generation_settings.n_ctx;
    return ofSlot ? { tokens: ofSlot, remedy: 'Start llama.cpp with a larger --ctx-size.' } : null;
  }
  const ofOllama = await ollamaWindow(root);
  const remedy = 'Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768.';
  return ofOllama ? { tokens: ofOllama, remedy, truncates: true } : null;
}

/** Throws `context_too_long` for a prompt that the server would silently truncate. */
export function requireFit({ system, tools, messages }: ModelRequest, window: ServedWindow): void {
  const texts = [system, JSON.stringify(tools), ...messages.flatMap(textsOf)];
  const chars = texts.reduce((sum, text) => sum + text.length, 0);
  if (chars <= window.tokens * MOST_CHARS_PER_TOKEN) return;
  const message = `The prompt does not fit the server's window of ${window.tokens} tokens. ${window.remedy}`;
  throw new ModelError('context_too_long', message, null, { unbilled: true });
}
