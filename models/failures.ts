import { isJsonObject } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import { ModelError, type ModelErrorCode } from '../core/model.ts';
import { clip, messageOf } from '../core/text.ts';

// Providers report these under several statuses, and some only in words.
const OUT_OF_QUOTA =
  /insufficient_quota|billing_error|credit balance is too low|spend_limit_reached|PerDayPerProject|tokens per day/i;
const BAD_KEY = /API_KEY_INVALID/;
const THROTTLED = /ServiceQuotaExceededException/;
const TOO_LONG =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|request_too_large|input token count/i;
const REJECTED_IN_STREAM =
  /invalid_prompt|bio_policy|data_residency_mismatch|validationException|MISSING_THOUGHT_SIGNATURE/;

/** Whoever gave up waiting, the model may have gone on working. 524 is Cloudflare's gateway timeout. */
const TIMEOUTS = new Set([408, 504, 524]);
/** Bedrock's status for a model that failed while it worked. */
const MODEL_FAILED = 424;

function codeOf(status: number, detail: string): ModelErrorCode {
  if (status === 402 || OUT_OF_QUOTA.test(detail)) return 'quota_exhausted';
  if (status === 401 || status === 403 || BAD_KEY.test(detail)) return 'unauthorized';
  if (status === 429 || THROTTLED.test(detail)) return 'rate_limited';
  if (TIMEOUTS.has(status)) return 'timeout';
  if (status === 413 || TOO_LONG.test(detail)) return 'context_too_long';
  return status === 409 || status === MODEL_FAILED || status >= 500 ? 'provider_unavailable' : 'request_rejected';
}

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

/** What an SDK threw before a stream began. See `Connection` for its members. */
export function requestFailure(thrown: unknown, hasConnected: boolean): ModelError {
  const { status, headers, error } = thrown as { status?: number; headers?: Headers; error?: unknown };
  if (!status || !headers)
    return new ModelError('provider_unavailable', `Could not connect: ${rootCause(thrown)}`, null, {
      unbilled: !hasConnected,
    });
  const message = `HTTP ${messageOf(thrown)}`;
  const detail = `${message} ${JSON.stringify(error)} ${headers.get('x-amzn-errortype')}`;
  const unbilled = !TIMEOUTS.has(status) && status !== MODEL_FAILED;
  return new ModelError(codeOf(status, detail), message, retryAfterMs(headers, detail), { unbilled });
}

/** An error event after HTTP 200. It is worth another attempt unless it names a lasting cause. */
export function streamFailure(error: unknown): ModelError {
  const detail = JSON.stringify(error ?? null);
  const message = `The stream failed: ${isJsonObject(error) && error.message ? error.message : detail}`;
  if (OUT_OF_QUOTA.test(detail)) return new ModelError('quota_exhausted', message);
  if (TOO_LONG.test(detail)) return new ModelError('context_too_long', message);
  return new ModelError(REJECTED_IN_STREAM.test(detail) ? 'request_rejected' : 'stream_cut', message);
}

/**
 * Names the model, bounds the length, and removes secrets. Providers echo a key whole or starred out, and AWS quotes
 * the headers of a request whose signature is wrong, with a session token that only the credential chain knows.
 */
export function presentable(error: ModelError, origin: string, secrets: string[]): ModelError {
  const withoutKey = secrets
    .reduce((text, secret) => text.replaceAll(secret, '[key]'), error.message)
    .replace(/(x-amz-security-token:)\S+/gi, '$1[key]');
  const message = clip(`${origin}: ${withoutKey}`, LIMITS.errorDetailChars).replace(/[\w-]+\*{4,}[\w-]*/g, '[key]');
  return new ModelError(error.code, message, error.retryAfterMs, { unbilled: error.unbilled });
}
