import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';
import { isAllowed } from '../../core/rules/egress.ts';
import type { Tool } from '../../core/types/tool.ts';
import { attemptTool } from '../../tools/attempt.ts';

export function contextWith({ allow = [], ...rest } = {}) {
  const mayReach = (recipient: string) => isAllowed(allow, recipient);
  return { tenant: 'default', idempotencyKey: 'key-1', signal: new AbortController().signal, mayReach, ...rest };
}

/** One attempt as the harness makes it. A result's JSON is in `value`. */
export async function attempt(tool: Tool, args: object, context = {}) {
  const parsed = await tool.parse(args);
  if (!parsed.ok) return { invalid: parsed.problem };
  const outcome = await attemptTool(tool, parsed.value, contextWith(context));
  return outcome.ok ? { ...outcome, value: JSON.parse(outcome.text) } : outcome;
}

interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A server on loopback for the current test. */
export async function httpServer(answer: (response: ServerResponse, request: Received) => unknown) {
  const received: Received[] = [];
  const server = createServer(async (request, response) => {
    const seen = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    received.push(seen);
    answer(response, seen);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { server, received, port, url: `http://127.0.0.1:${port}` };
}

/** A mail server on loopback for the current test. `afterData` may refuse a message that it has read. */
export async function smtpServer({ afterData = (done) => done(), ...options } = {}) {
  const received = [];
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    logger: false,
    async onData(stream, { envelope, secure, user }, done) {
      const to = envelope.rcptTo.map(({ address }) => address);
      received.push({ from: envelope.mailFrom.address, to, secure, user, raw: await text(stream) });
      afterData(done, server);
    },
    ...options,
  });
  server.on('error', () => {});
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  return { received, smtp: { host: '127.0.0.1', port: server.server.address().port } };
}

/** A key and a self-signed certificate for 127.0.0.1. */
export function selfSigned() {
  const command =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  const [key, cert] = execFileSync('openssl', command.split(' '), { encoding: 'utf8', stdio: 'pipe' }).split(
    /(?=-----BEGIN CERT)/,
  );
  return { key, cert };
}
