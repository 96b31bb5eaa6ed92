import { maxHeaderSize, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { ConnectionError, FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { hasZodFastifySchemaValidationErrors } from 'fastify-type-provider-zod';
import { errorFields, type Logger } from '../core/logger.ts';
import type { Problem } from '../core/types/resources.ts';
import { kindOfError } from '../tools/errors.ts';
import { BridleError, type ErrorCode } from '../values/errors.ts';
import { describeIssues } from '../values/json.ts';
import { forCustomer } from './customer/problems.ts';

const PROBLEM_TYPE = 'application/problem+json';

/** Answers every failure as an RFC 9457 problem. The detail of an unexpected one goes only to the log. */
export function problemHandler(logger: Logger) {
  return (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => {
    const known = asBridleError(error, request);
    if (!known)
      logger.error({ request: request.id, route: request.routeOptions.url, ...errorFields(error) }, 'A request failed');
    const failure = known ?? unexpected(error);
    const redact = request.routeOptions.config?.access === 'customer' && !hasZodFastifySchemaValidationErrors(error);
    const { code, message, details, status } = redact ? forCustomer(failure) : failure;
    const httpStatus = code === 'invalid_request' ? (error.statusCode ?? status) : status;
    if (code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
    if (['inbox_full', 'overloaded', 'unavailable'].includes(code)) reply.header('retry-after', 1);
    reply.problemCode = code;
    const problem = { ...details, ...problemOf(httpStatus, code, message) };
    reply.code(httpStatus).type(PROBLEM_TYPE).send(JSON.stringify(problem));
  };
}

function problemOf(status: number, code: ErrorCode, detail: string): Problem {
  return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail, code };
}

const UNREADABLE: Record<string, Problem> = {
  HPE_HEADER_OVERFLOW: problemOf(431, 'too_large', `The URL and the headers may be at most ${maxHeaderSize} bytes`),
  ERR_HTTP_REQUEST_TIMEOUT: problemOf(408, 'invalid_request', 'The request did not arrive in time'),
};

/** Answers what Node.js could not read as a request, and so reaches no route. */
export function refuseUnreadable(error: ConnectionError, socket: Socket): void {
  const problem = UNREADABLE[error.code] ?? problemOf(400, 'invalid_request', 'This is not valid HTTP');
  const body = JSON.stringify(problem);
  const head = `Content-Type: ${PROBLEM_TYPE}\r\nContent-Length: ${body.length}\r\nConnection: close`;
  if (socket.writable) socket.write(`HTTP/1.1 ${problem.status} ${problem.title}\r\n${head}\r\n\r\n${body}`);
  socket.destroy();
}

function asBridleError(error: FastifyError | BridleError, { routeOptions }: FastifyRequest): BridleError | null {
  if (error instanceof BridleError) return error;
  if (hasZodFastifySchemaValidationErrors(error)) {
    const issues = error.validation.map(({ instancePath, keyword, params, message = 'is not valid' }) => ({
      ...params,
      code: keyword,
      path: instancePath === '/' ? [error.validationContext ?? 'body'] : instancePath.split('/').slice(1),
      message,
    }));
    return new BridleError('invalid_request', describeIssues(issues));
  }
  const { statusCode = 500, message } = error as FastifyError;
  if (statusCode === 413) return new BridleError('too_large', `A body may be at most ${routeOptions.bodyLimit} bytes`);
  if (statusCode === 415)
    return new BridleError('invalid_request', 'Send the body with Content-Type: application/json');
  if (statusCode === 429) return new BridleError('rate_limited', message);
  return statusCode < 500 ? new BridleError('invalid_request', message) : null;
}

function unexpected(error: unknown): BridleError {
  return kindOfError(error) === 'transport'
    ? new BridleError('unavailable', 'The database does not answer. Repeat the request with the same Idempotency-Key')
    : new BridleError('internal', "Something went wrong; the server's log has the cause");
}
