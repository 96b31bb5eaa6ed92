import { setTimeout as sleep } from 'node:timers/promises';
import { defineConfig, tool } from 'bridle-harness';
import { z } from 'zod';
import { bookTools } from './books.mjs';

const pause = ({ pauseMs }) => pauseMs && sleep(pauseMs);
const tools = bookTools({ tool, z, file: process.env.BENCH_CHANGES, pause });
const model = { provider: 'openai-compatible', baseUrl: process.env.BENCH_MODEL_URL, model: 'clerk' };
const agent = { instructions: "You keep the company's books.", tools };

export default defineConfig({
  models: { fetch: { ...model, price: { input: 0, output: 0 }, contextWindow: 1_000_000 } },
  agents: { plain: agent, scripted: { ...agent, scripts: true } },
  limits: { toolCallsPerTurn: 20_000, writesPerTurn: 2000 },
});
