import { ModelError, type ModelErrorCode } from '../core/types/model.ts';
import { isJsonObject } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';

// Providers report these under several statuses, and some only in words.
const OUT_OF_QUOTA =
  /insufficient_quota|billing_error|credit balance is too low|spend_limit_reached|PerDayPerProject|tokens per day|specified (workspace )?API usage limits|"code":402\b/i;
const BAD_KEY = /API_KEY_INVALID/;
const THROTTLED = /ServiceQuotaExceededException/;
const TOO_LONG =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|request_too_large|input token count|maximum (model|prompt) length|`inputs` (tokens \+|must have less)/i;
const REJECTED_IN_STREAM =
  /invalid_(prompt|request_error|(base64_)?image)|bio_policy|policy_violation|content_filter|data_residency_mismatch|image_(too_|parse_|file)|unsupported_image|download_image|validationException|INVALID_ARGUMENT|BadRequestError|MISSING_THOUGHT_SIGNATURE/;
/** OpenAI, Azure, OpenRouter's moderation, Anthropic, and the guardrails of gateways. */
const FILTERED =
  /invalid_prompt|bio_policy|policy_violation|PolicyViolation|content[_ ](filter|policy|management policy)|flagged_input|requires moderation|violated guardrail/i;
/** Transient errors, to which OpenAI may give the type `invalid_request_error`. */
const PASSING = /rate_limit|overloaded|server_error/;
/** The request's signed or encrypted reasoning does not belong where it now stands. */
const STALE_REASONING =
  /signature\W+in\W+thinking|data\W+in\W+redacted_thinking|thinking\W+blocks.{0,60}cannot be modified|encrypted[_ ]content|(corrupted|invalid) thought signature|thought signature is not valid/i;

/** After these statuses the model may have gone on working. 524 is Cloudflare's gateway timeout. */
const TIMEOUTS = new Set([408, 504, 524]);
/** Bedrock's status for a model that failed while it worked. */
const MODEL_FAILED = 424;

/** Hiding a value such as `1` would garble the message, and protect nothing. */
const SHORTEST_SECRET = 4;

function codeOf(status: number, detail: string): ModelErrorCode {
  if (status === 402 || OUT_OF_QUOTA.test(detail)) return 'quota_exhausted';
  if ((status === 400 || status === 403) && FILTERED.test(detail)) return 'request_rejected';
  if (status === 401 || status === 403 || status === 407 || BAD_KEY.test(detail)) return 'unauthorized';
  if (status === 429 || THROTTLED.test(detail)) return 'rate_limited';
  if (TIMEOUTS.has(status)) return 'timeout';
  if (status === 413 || TOO_LONG.test(detail)) return 'context_too_long';
  return status === 409 || status === MODEL_FAILED || status >= 500 ? 'provider_unavailable' : 'request_rejected';
}

const isFiltered = (code: ModelErrorCode, detail: string) => code === 'request_rejected' && FILTERED.test(detail);

function retryAfterMs(headers: Headers, detail: string): number | null {
  const after = headers.get('retry-after') || undefined;
  const ms = [
    Number(headers.get('retry-after-ms') || undefined),
    Number(after) * 1000,
    Date.parse(after ?? '') - Date.now(),
    // Gemini gives the wait in the body.
    Number(/retryDelay\W+([\d.]+)s/.exec(detail)?.[1]) * 1000,
  ].find(Number.isFinite);
  return ms === undefined ? null : Math.max(0, Math.ceil(ms));
}

function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : messageOf(error);
}

/** A request that got no response. */
export function connectionFailure(error: unknown, hasConnected: boolean): ModelError {
  const message = `Could not connect: ${rootCause(error)}`;
  return new ModelError('provider_unavailable', message, null, { unbilled: !hasConnected });
}

/** The proxy's answer, which the provider never saw. */
export function tunnelFailure(status: number, host: string): ModelError {
  const message = `The proxy answered HTTP ${status} when asked for a tunnel to ${host}. Check HTTPS_PROXY and NO_PROXY.`;
  return new ModelError(codeOf(status, ''), message, null, { unbilled: true });
}

/** The words of an error, wherever a server or a gateway has put them. Empty if it has none. */
function wordsOf(error: unknown): string {
  if (typeof error === 'string') return error;
  if (Array.isArray(error)) return error.map(wordsOf).filter(Boolean).join('; ');
  if (!isJsonObject(error)) return '';
  // OpenRouter's own message says only that its upstream failed.
  const upstream = isJsonObject(error.metadata) ? error.metadata.raw : undefined;
  return wordsOf([error.error, error.message ?? error.Message ?? error.msg, error.detail, upstream]);
}

function parsed(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}

export function httpFailure(status: number, headers: Headers, body: string): ModelError {
  // The redirect's query is dropped, as it may repeat a key.
  const location = status < 400 && headers.get('location')?.replace(/\?.*/, '');
  const said = location ? `A redirect to ${location} is not followed. Change baseUrl.` : wordsOf(parsed(body));
  const words = (said || body).replace(/ +/g, ' ').trim();
  const detail = `${words} ${body} ${headers.get('x-amzn-errortype')}`;
  const unbilled = !TIMEOUTS.has(status) && status !== MODEL_FAILED;
  const message = `HTTP ${status} ${words || '(no body)'}`;
  const code = codeOf(status, detail);
  return new ModelError(code, message, retryAfterMs(headers, detail), { unbilled, filtered: isFiltered(code, detail) });
}

/**
 * The failure for an error event after HTTP 200. It is retried unless it names a lasting cause. `unbilled` covers only
 * the event: the stream's reader must account for any output before it.
 */
export function streamFailure(error: unknown, { unbilled = true } = {}): ModelError {
  const detail = JSON.stringify(error ?? null);
  const lasting = REJECTED_IN_STREAM.test(detail) && !PASSING.test(detail) ? 'request_rejected' : 'stream_cut';
  const code = OUT_OF_QUOTA.test(detail) ? 'quota_exhausted' : TOO_LONG.test(detail) ? 'context_too_long' : lasting;
  return new ModelError(code, `The stream failed: ${wordsOf(error) || detail}`, null, {
    unbilled,
    filtered: isFiltered(code, detail),
  });
}

export function refusesReasoning(error: unknown): boolean {
  const isRefusal = error instanceof ModelError && error.code === 'request_rejected' && error.unbilled;
  return isRefusal && STALE_REASONING.test(error.message);
}

/**
 * Names the model, bounds the length, and removes secrets. Providers echo a key whole or starred out, and AWS quotes
 * the headers of a request whose signature is wrong, with a session token that only the credential chain knows.
 */
export function withoutSecrets(error: ModelError, origin: string, secrets: string[]): ModelError {
  const withoutKey = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((text, secret) => text.replaceAll(secret, '[key]'), error.message)
    .replace(/(x-amz-security-token:)\S+/gi, '$1[key]');
  const message = clip(`${origin}: ${withoutKey}`, LIMITS.errorDetailChars).replace(/[\w-]+\*{4,}[\w-]*/g, '[key]');
  return new ModelError(error.code, message, error.retryAfterMs, error);
}
