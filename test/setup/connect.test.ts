import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import getPort from 'get-port';
import { expect, test } from 'vitest';
import { connectTemporal, temporalFromEnvironment } from '../../workers/temporal/connect.ts';
import { scratchFolder } from './processes.ts';

const target = (env: NodeJS.ProcessEnv) => temporalFromEnvironment({ TEMPORAL_ADDRESS: 'host:7233', ...env });

test('only an address selects an outside server', () => {
  expect(temporalFromEnvironment({ TEMPORAL_ADDRESS: '', TEMPORAL_NAMESPACE: 'team' })).toBeUndefined();
  expect(target({})).toEqual({ address: 'host:7233', namespace: 'default', tls: false, ui: null });
  expect(target({ TEMPORAL_NAMESPACE: 'team', TEMPORAL_UI_URL: 'https://ui.example/' })).toMatchObject({
    namespace: 'team',
    ui: 'https://ui.example',
  });
});

test('an API key or a certificate turns TLS on, and TEMPORAL_TLS overrules', async () => {
  const certificate = join(await scratchFolder(), 'client.pem');
  await writeFile(certificate, 'certificate');
  expect(target({ TEMPORAL_API_KEY: 'key' })).toMatchObject({ tls: true, apiKey: 'key' });
  expect(target({ TEMPORAL_API_KEY: 'key', TEMPORAL_TLS: 'false' })?.tls).toBe(false);
  expect(target({ TEMPORAL_TLS: 'true' })?.tls).toBe(true);
  expect(target({ TEMPORAL_TLS_CLIENT_CERT_PATH: certificate, TEMPORAL_TLS_CLIENT_KEY_DATA: 'key' })?.tls).toEqual({
    clientCertPair: { crt: Buffer.from('certificate'), key: Buffer.from('key') },
  });
});

test.each([
  [{ TEMPORAL_TLS: 'maybe' }, 'TEMPORAL_TLS must be'],
  [{ TEMPORAL_TLS_CLIENT_CERT_DATA: 'alone' }, 'TEMPORAL_TLS_CLIENT_KEY_PATH'],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: '/no/such/file' }, 'Cannot read TEMPORAL_TLS_SERVER_CA_CERT_PATH'],
])('a bad TLS setting is named: %j', (env, message) => {
  expect(() => target(env)).toThrow(message);
});

test('an unreachable server is named', async () => {
  const address = `127.0.0.1:${await getPort()}`;
  await expect(connectTemporal({ address, namespace: 'default', ui: null })).rejects.toMatchObject({
    code: 'setup_failed',
    message: expect.stringContaining(`Cannot reach Temporal at ${address}`),
  });
});
