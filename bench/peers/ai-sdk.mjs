// Temporal's integration of the Vercel AI SDK at its defaults: the loop in the workflow, model and tools as activities.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { AiSdkPlugin } from '@temporalio/ai-sdk';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { readPage, serveLoads } from '../overhead/driver.mjs';

const taskQueue = 'ai-sdk';
const address = process.env.TEMPORAL_ADDRESS;
const modelProvider = createOpenAICompatible({ name: 'mock', baseURL: process.env.BENCH_MODEL_URL });

/** `ai` has dynamic imports, and a workflow bundle cannot load chunks. */
function asOneChunk(config) {
  return { ...config, output: { ...config.output, publicPath: '', asyncChunks: false, chunkLoading: false } };
}

Runtime.install({ logger: new DefaultLogger('ERROR') });
const client = new Client({ connection: await Connection.connect({ address }) });
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue,
  workflowsPath: join(import.meta.dirname, 'ai-sdk-workflow.mjs'),
  activities: { readPage },
  plugins: [new AiSdkPlugin({ modelProvider })],
  bundlerOptions: { webpackConfigHook: asOneChunk },
});

async function runSession(input, rounds) {
  const workflowId = randomUUID();
  const text = await client.workflow.execute('aiSdkSession', { workflowId, taskQueue, args: [input, rounds] });
  return { workflowId, text };
}

await worker.runUntil(serveLoads(runSession));
process.exit();
