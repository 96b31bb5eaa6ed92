import { temporalProvider } from '@temporalio/ai-sdk/workflow';
import { proxyActivities } from '@temporalio/workflow';
import { generateText, stepCountIs, tool } from 'ai';
import { z } from 'zod';
import { INSTRUCTIONS, MODEL, TOOL, toolInput } from '../overhead/workload.mjs';

const { readPage } = proxyActivities({ startToCloseTimeout: '1 minute' });

export async function aiSdkSession(prompt, rounds) {
  const { text } = await generateText({
    model: temporalProvider.languageModel(MODEL),
    instructions: INSTRUCTIONS,
    prompt,
    tools: {
      [TOOL.name]: tool({
        description: TOOL.description,
        inputSchema: toolInput(z),
        execute: (args) => readPage(args),
      }),
    },
    stopWhen: stepCountIs(rounds + 1),
  });
  return text;
}
