import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { SEARCH_ATTRIBUTES } from '../../core/step.ts';
import { openPglite } from '../../store/embedded.ts';
import { startDevServer } from '../../workers/temporal/dev-server.ts';

declare module 'vitest' {
  interface ProvidedContext {
    temporalAddress: string;
    /** Removed when the run ends. */
    scratch: string;
    /** An empty PGlite database to copy. It is not migrated, as that would fix the installation's id. */
    databaseTemplate: string;
  }
}

async function createTemplate(folder: string): Promise<void> {
  const database = await openPglite(folder);
  // PGlite clears all its buffers each time it opens, and no test has the data to fill the usual 128 MB.
  await database.exec("alter system set shared_buffers = '16MB'");
  // Syncing guards against a power cut, not a killed process. test/setup/embedded.test.ts checks it.
  await database.exec('alter system set fsync = off');
  await database.close();
}

/** Starts one Temporal server for all files. Each installation has task queues of its own on it. */
export default async function setUp(project: TestProject) {
  // For this server and those that tests start: waking further threads costs them more than their little work does.
  process.env.GOMAXPROCS = '1';
  const scratch = await mkdtemp(join(tmpdir(), 'bridle-suite-'));
  const databaseTemplate = join(scratch, 'template');
  const searchAttributes = Object.values(SEARCH_ATTRIBUTES);
  // Otherwise a workflow that is deleted stays until a queue is next acknowledged, which can take a minute.
  const settings = ['history.transferProcessorEnsureCloseBeforeDelete=false'];
  const [server] = await Promise.all([
    startDevServer({ home: scratch, ui: false, preferUsualPorts: false, searchAttributes, settings }),
    process.env.BRIDLE_DATABASE_URL || createTemplate(databaseTemplate),
  ]);
  project.provide('temporalAddress', server.address);
  project.provide('scratch', scratch);
  project.provide('databaseTemplate', databaseTemplate);
  return async () => {
    await server.stop();
    await rm(scratch, { recursive: true, force: true });
  };
}
