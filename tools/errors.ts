// What an error that a tool threw says about the call.
import { ToolRefusal } from '../core/types/tool.ts';

const CONNECTION_CODES =
  /^(ECONN(REFUSED|RESET|ABORTED)|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EPIPE|UND_ERR_(SOCKET|\w+_TIMEOUT)|08\w{3}|57P0[123])$/;
const CONNECTION_NAMES = /(Transport|Abort|Network|Timeout|Connection)(Error|Exception)\b/;
const LOST_ANSWER = /timed out|socket hang up|fetch failed|connection (error|lost|reset|closed|terminated)/i;
/** A proxy's own word for a request that it gave up on. */
const CUT_SHORT = [408, 499];
const TOO_MANY_REQUESTS = 429;
const MAX_CAUSES = 5;

interface Thrown {
  name?: unknown;
  code?: unknown;
  status?: unknown;
  statusCode?: unknown;
  response?: { status?: unknown; statusCode?: unknown };
  $metadata?: { httpStatusCode?: unknown };
  cause?: unknown;
}

/**
 * By the conventions of Node.js, PostgreSQL and HTTP clients. `transport` shows that the other system or the way to it
 * failed, and `refusal` that nothing happened. A cause can show only the first: it may be of one step among several.
 */
export function kindOfError(error: unknown, depth = 0): 'refusal' | 'transport' | undefined {
  if (typeof error !== 'object' || error === null || depth > MAX_CAUSES) return undefined;
  if (error instanceof ToolRefusal) return 'refusal';
  const { name, code, status, statusCode, response, $metadata, cause }: Thrown = error;
  if (kindOfError(cause, depth + 1) === 'transport') return 'transport';
  const http = [status, statusCode, response?.status, response?.statusCode, $metadata?.httpStatusCode].find(
    (each) => typeof each === 'number',
  );
  if (http !== undefined && http >= 400)
    return http >= 500 || http === TOO_MANY_REQUESTS || CUT_SHORT.includes(http) ? 'transport' : 'refusal';
  const isLost = CONNECTION_NAMES.test(`${name} ${error.constructor?.name}`) || CONNECTION_CODES.test(String(code));
  return isLost ? 'transport' : undefined;
}

/** A Temporal `ApplicationFailure` that asks to be tried again. It goes by name, as the SDK may be another copy. */
export function asksForRetry(error: unknown): boolean {
  return error instanceof Error && error.name === 'ApplicationFailure' && !Reflect.get(error, 'nonRetryable');
}

/** Many clients say only in words that they gave up waiting. Words can add a doubt, and never remove one. */
export const soundsLost = (message: string): boolean => LOST_ANSWER.test(message);
