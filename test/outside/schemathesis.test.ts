// Schemathesis against /openapi.json. SCHEMATHESIS_ARGS takes the place of the short run's arguments.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { deskForRoutes, OWNER } from '../access/route-desk.ts';
import { hasFeature } from '../support/features.ts';
import { ownHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { newHome, newInstallation } from '../support/installation.ts';
import { canRun, installed } from './programs.ts';
import { startGuide } from './schemathesis/guide.ts';

const PROGRAM = installed('.schemathesis/bin/schemathesis');
const isInstalled = canRun('Schemathesis', PROGRAM, 'scripts/install-schemathesis.sh');
const ARGS = process.env.SCHEMATHESIS_ARGS ?? '--seed 1 --phases fuzzing --max-examples 10';
const beside = (name: string) => join(import.meta.dirname, 'schemathesis', name);
const UNLIMITED = 1_000_000;
/** No identity provider runs here, so only their refusals are tried. */
const NEED_A_PROVIDER = ['POST /v1/sso/attempts', 'POST /v1/sso/sign-in'];

/** Whatever address a generated request names, this process connects only to `allowed`. The rest is in `refused`. */
function confine() {
  const allowed = new Set<string>();
  const refused: string[] = [];
  const { connect } = Socket.prototype;
  const spy = vi.spyOn(Socket.prototype, 'connect').mockImplementation(function (...args) {
    const [first, second] = args.flat();
    const { host, port } = typeof first === 'object' ? first : { port: first, host: second };
    if (allowed.has(`${host}:${port}`)) return connect.apply(this, args);
    refused.push(`${host}:${port}`);
    return this.destroy(new Error(`${host}:${port} is no part of this test`));
  });
  onTestFinished(() => spy.mockRestore());
  return { refused, allow: (url: string) => allowed.add(new URL(url).host) };
}

test.runIf(isInstalled)('no request gets a 5xx, or an answer unlike the document', { timeout: 3_600_000 }, async () => {
  const endpoint = createServer((_, response) => response.writeHead(410).end()).listen(0, '127.0.0.1');
  await once(endpoint, 'listening');
  onTestFinished(() => void endpoint.close());
  const mock = `http://127.0.0.1:${endpoint.address().port}`;
  const limits = {
    limits: { requestsPerSecond: UNLIMITED, keylessPerSecond: UNLIMITED },
    customers: { messagesPerMinute: UNLIMITED },
    ...(hasFeature('a2a') && { a2a: { requestsPerMinute: UNLIMITED } }),
  };
  const installation = await newInstallation();
  const bridle = await ownHarness({ ...deskForRoutes(mock), ...limits }, { installation });
  const guide = await startGuide(bridle.url, bridle.tenants[OWNER]);
  onTestFinished(guide.close);
  const { refused, allow } = confine();
  await expect(fetch(mock)).rejects.toThrow();
  expect(refused.splice(0)).toEqual([new URL(mock).host]);
  const { TEMPORAL_ADDRESS, BRIDLE_DATABASE_URL = [] } = installation.env;
  for (const url of [mock, bridle.url, `grpc://${TEMPORAL_ADDRESS}`, BRIDLE_DATABASE_URL].flat()) allow(url);

  const args = ['--config-file', beside('schemathesis.toml'), 'run', `${bridle.url}/openapi.json`, ...ARGS.split(' ')];
  const env = {
    SCHEMATHESIS_HOOKS: beside('hooks.py'),
    PYTHONDONTWRITEBYTECODE: '1',
    GUIDE_URL: guide.url,
    GUIDE_SEED: ARGS,
  };
  const running = promisify(execFile)(PROGRAM, args, { env, cwd: await newHome(), maxBuffer: 2 ** 28 });
  const { stdout, stderr, code = 0 } = await running.catch((failure) => failure);
  process.stdout.write(stdout + stderr);
  expect(code, 'The exit code of Schemathesis').toBe(0);
  expect(refused).toEqual([]);

  const { paths } = (await send(bridle, 'GET /openapi.json')).body;
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const unreached = operations.filter((operation) => !guide.statuses.get(operation)?.some((status) => status < 300));
  expect(unreached, 'Operations that never succeeded').toEqual(NEED_A_PROVIDER);
  const statuses = [...guide.statuses.values()].flat();
  expect(statuses.filter((status) => status === 429).length / statuses.length, 'Share of 429s').toBeLessThan(0.01);
});
