import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import type { Harness, HarnessOptions } from '../workers/harness.ts';

export { fakeGuest } from '../features/guests/adapters/fake.ts';
export {
  type ScriptedModel,
  type ScriptedReply,
  type ScriptedRequest,
  type ScriptStep,
  scriptedModel,
} from './scripted-model.ts';

/**
 * A real harness, with its own Temporal server and database in a temporary folder that `close` removes. It takes
 * no server and no default model from the environment unless you pass `env`. A model that the config names still finds
 * its key there.
 */
export async function createTestHarness(config: Config, options: Omit<HarnessOptions, 'home'> = {}): Promise<Harness> {
  const { startHarness } = await import('../workers/harness.ts');
  const home = await mkdtemp(join(tmpdir(), 'bridle-test-'));
  const remove = () => rm(home, { recursive: true, force: true });
  try {
    const harness = await startHarness(config, { port: 0, env: {}, ...options, home });
    return { ...harness, close: () => harness.close().finally(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}
