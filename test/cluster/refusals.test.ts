import { expect, onTestFinished, test } from 'vitest';
import { settingsFor } from '../../config/profiles.ts';
import { tenantPolicyOf } from '../../config/tenant-policy.ts';
import { createAdminKey } from '../../workers/cluster/administration.ts';
import { startServer } from '../../workers/cluster/server.ts';
import { resolveConfig } from '../../workers/features.ts';
import { newInstallation, ON_POSTGRES } from '../support/installation.ts';
import { newSigningKey } from './cluster.ts';

const serve = (env: NodeJS.ProcessEnv) =>
  startServer({ models: false }, { env, logger: console, host: '127.0.0.1', port: 0, drainDelayMs: 0 });

const BRIDLE_SIGNING_KEY = newSigningKey();
const unused = { BRIDLE_DATABASE_URL: 'unused', TEMPORAL_ADDRESS: 'unused' };

test.each([
  [{}, /Set BRIDLE_DATABASE_URL .* TEMPORAL_ADDRESS .* BRIDLE_SIGNING_KEY /],
  [unused, /^Set BRIDLE_SIGNING_KEY or BRIDLE_SIGNING_KEY_PATH \(/],
  [{ ...unused, BRIDLE_SIGNING_KEY, BRIDLE_SIGNING_KEY_PATH: 'key.pem' }, /not both/],
  [
    { ...unused, BRIDLE_SIGNING_KEY_PATH: BRIDLE_SIGNING_KEY },
    /^Cannot read the file in BRIDLE_SIGNING_KEY_PATH: \w+$/,
  ],
  [{ ...unused, BRIDLE_SIGNING_KEY, BRIDLE_DATABASE_POOL_SIZE: '0' }, /BRIDLE_DATABASE_POOL_SIZE must be/],
])('a process of a cluster names the setting that it lacks (%#)', async (env, message) => {
  await expect(serve(env)).rejects.toThrow(message);
});

test.runIf(ON_POSTGRES)('neither a process nor a key migrates the database', async () => {
  const { env, remove } = await newInstallation();
  onTestFinished(remove);
  await expect(serve({ ...env, BRIDLE_SIGNING_KEY })).rejects.toThrow(/version 0.*bridle db migrate/);
  await expect(createAdminKey(env, { tenant: 'default', actor: 'ada' })).rejects.toThrow(/bridle db migrate/);
});

test('a tenant that the config lacks gets no agent, and no service is cleared for its text', () => {
  const settings = resolveConfig({ models: false, tenants: { acme: {} } }, {});
  const agentOf = (tenant) => settingsFor(settings, { tenant, agent: 'default', audience: 'operator', workRole: 'qc' });
  expect(agentOf('acme')).toHaveProperty('tools');
  expect(agentOf('newer')).toMatch(/no tenant named "newer"/);
  const cleared = ['default', 'acme', 'newer'].map((name) => tenantPolicyOf(settings, name).routing.federal);
  expect(cleared).toEqual([false, false, []]);
});
