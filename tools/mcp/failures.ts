import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { ToolRefusal, TransportError } from '../../core/types/tool.ts';
import { messageOf } from '../../values/text.ts';
import { NoToken } from './grant.ts';
import type { Server } from './options.ts';

const systemError = z.object({ code: z.string().regex(/^[A-Z_]+$/), syscall: z.string().optional() });

/** JSON-RPC's codes for a request, a method or parameters that are not valid. */
const NOT_UNDERSTOOD = [-32600, -32601, -32602];

export function isTimeout(error: unknown): boolean {
  return hasCode(error, SdkErrorCode.RequestTimeout) || (error instanceof Error && error.name === 'TimeoutError');
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof SdkHttpError && statuses.includes(error.status);
}

/** The protocol prescribes 404 for an unknown session. Many servers answer 400, and say that the session is why. */
export function refusesSession(error: unknown): boolean {
  if (!(error instanceof SdkHttpError)) return false;
  return error.status === 404 || (error.status === 400 && /session/i.test(String(error.data.text)));
}

/**
 * What a failed call throws: the server's refusal or error, or else a transport fault. None has a `cause`,
 * which could quote a URL or a command line.
 */
export function callFailure(server: Server, error: unknown): Error {
  if (error instanceof ProtocolError)
    return new (NOT_UNDERSTOOD.includes(error.code) ? ToolRefusal : Error)(server.redact(error.message));
  if (hasCode(error, SdkErrorCode.UnsupportedResultType)) {
    return new Error(`${server.label} asked for more input or for a later visit, which Bridle does not support`);
  }
  if (error instanceof NoToken && error.passing) return new TransportError(explain(server, error), { sent: false });
  const refused =
    error instanceof NoToken ||
    error instanceof InsufficientScopeError ||
    (error instanceof SdkHttpError && error.status < 500 && ![408, 429].includes(error.status));
  return refused ? new ToolRefusal(explain(server, error)) : new TransportError(explain(server, error));
}

/** Why the tools could not be listed, and what to configure if that is for want of a user. */
export function listingProblem(server: Server, error: unknown): string {
  const problem = explain(server, error);
  if (!server.credential || !hasStatus(error, 401, 403)) return problem;
  return `${problem} when asked for its tools. They are listed without a user's credential, so give it headers or oauth that it accepts for that`;
}

/** One sentence about the server, without secrets. */
export function explain({ label, redact }: Server, error: unknown): string {
  if (error instanceof NoToken) return `${label} ${redact(error.message)}`;
  if (error instanceof InsufficientScopeError)
    return `${label} needs a wider oauth.scope: ${redact(error.requiredScope ?? 'it does not say which')}`;
  if (isTimeout(error)) return `${label} did not answer in time`;
  if (hasCode(error, SdkErrorCode.ConnectionClosed)) return `${label} closed the connection without answering`;
  // An error page may echo the request, in encodings that redaction would miss.
  if (error instanceof SdkHttpError) return `${label} answered HTTP ${error.status}`;
  const system = systemCause(error);
  if (system?.syscall?.startsWith('spawn'))
    return `${label} could not be started (${system.code}): check command and cwd`;
  if (system) return `${label} could not be reached (${system.code})`;
  // The JSON parser quotes an excerpt, which could be part of a secret.
  if (causesOf(error).some((cause) => cause instanceof SyntaxError)) return `${label} answered with malformed JSON`;
  return `${label} failed: ${redact(messageOf(error))}`;
}

function hasCode(error: unknown, code: SdkErrorCode): boolean {
  return error instanceof SdkError && error.code === code;
}

function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

function systemCause(error: unknown): z.output<typeof systemError> | undefined {
  return systemError.safeParse(causesOf(error).findLast((cause) => !(cause instanceof SdkError))).data;
}
