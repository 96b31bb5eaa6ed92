// Bridle as a user runs it: the built package, in a process of its own. No model is called.
import { once } from 'node:events';
import { createHarness } from 'bridle-harness';
import { scriptedModel } from 'bridle-harness/testing';

const config = { models: { fetch: scriptedModel([]) }, memory: JSON.parse(process.env.BENCH_MEMORY) };
const harness = await createHarness(config, { home: process.env.BENCH_HOME, port: 0 });
process.send({ url: harness.url, apiKey: harness.keys.operator });
await once(process, 'disconnect');
await harness.close();
process.exit();
