// What an error that a tool threw says about the call.
import { ToolRefusal } from '../core/types/tool.ts';

const CONNECTION_CODES =
  /^(ECONN(REFUSED|RESET|ABORTED)|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EPIPE|UND_ERR_(SOCKET|\w+_TIMEOUT)|08\w{3}|57P0[123])$/;
const CONNECTION_NAMES = /(Transport|Abort|Network|Timeout|Connection)(Error|Exception)\b/;
const LOST_ANSWER = /timed out|socket hang up|fetch failed|connection (error|lost|reset|closed|terminated)/i;
/** The statuses with which a proxy reports a request that it gave up on. */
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
 * Classifies an error by the conventions of Node.js, PostgreSQL and HTTP clients. `transport`: the other system or the
 * connection failed. `refusal`: nothing happened. An error's `cause` can show only `transport`, since a refused cause
 * may be one step among several.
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

/** Many clients report a lost answer only in their message. A match can make an outcome unknown, but never known. */
export const soundsLost = (message: string): boolean => LOST_ANSWER.test(message);
