// Starts the app's backend and its worker. Bridle runs beside them, in a process of its own.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime } from '@temporalio/worker';
import { serve } from './server.ts';
import { APP_URL } from './shared.ts';
import { withWorker } from './worker.ts';

// `bridle dev` writes this file. In production, take these three from your settings.
const devFile = join(process.env.BRIDLE_HOME ?? '.bridle', 'dev.json');
const { url, keys, temporalAddress } = JSON.parse(readFileSync(devFile, 'utf8'));

Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });
await withWorker(temporalAddress, async () => {
  const server = await serve({ url, apiKey: keys.operator });
  console.log(`The app is at ${APP_URL}`);
  await once(server, 'close');
});
