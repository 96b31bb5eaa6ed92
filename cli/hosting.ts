// Running a harness in the command's own process.
import { rm } from 'node:fs/promises';
import { type Config, createHarness, type Harness, type HarnessOptions } from '../index.ts';
import { createLogger } from '../workers/logging.ts';
import { writePrivateFile } from '../workers/secrets.ts';
import { type DevFile, devFilePath } from './dev-file.ts';
import { type Lifetime, superviseProcess } from './lifetime.ts';
import type { Output } from './output.ts';

export interface Host extends Lifetime {
  /** What a harness in this process reports to. */
  reporting: Pick<HarnessOptions, 'logger' | 'onProgress'>;
  /** Starts a harness, and closes it when `use` ends. */
  run<Result>(config: Config, options: HarnessOptions, use: (harness: Harness) => Promise<Result>): Promise<Result>;
}

export function createHost(output: Output): Host {
  const logger = createLogger(process.env);
  const reporting = { logger, onProgress: output.progress };
  return {
    ...superviseProcess(output, logger),
    reporting,
    async run(config, options, use) {
      const harness = await createHarness(config, { ...options, ...reporting });
      return use(harness).finally(harness.close);
    },
  };
}

/** Lets client commands find the harness until `use` ends. dev.json is removed before the home's lock is released. */
export async function published<Result>(harness: Harness, use: () => Promise<Result>): Promise<Result> {
  await writeDevFile(harness);
  return use().finally(() => rm(devFilePath(), { force: true }));
}

export async function writeDevFile(harness: Harness): Promise<void> {
  const { url, temporalAddress, temporalUi, keys } = harness;
  const tenants = Object.fromEntries(Object.entries(harness.tenants).map(([name, { keys }]) => [name, { keys }]));
  const file: DevFile = { url, temporalAddress, temporalUi, keys, tenants };
  await writePrivateFile(devFilePath(), `${JSON.stringify(file, null, 2)}\n`);
}
