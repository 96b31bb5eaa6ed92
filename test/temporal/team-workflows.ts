// The workflows of a team that uses Bridle.
import { ApplicationFailure, proxyActivities, workflowInfo } from '@temporalio/workflow';
import { AgentFailure, type RunAgentOptions, runAgent } from 'bridle-harness/workflow';

export { handleComplaint } from './guide/workflows.ts';

export const ask = (input: string, options: RunAgentOptions) => runAgent(input, options);

export async function askAndCatch(input: string, options: RunAgentOptions) {
  try {
    return await runAgent(input, options);
  } catch (error) {
    if (!(error instanceof AgentFailure)) throw error;
    return { code: error.code, sessionId: error.sessionId, message: error.message, reply: error.reply };
  }
}

export async function askAndFailOnce(input: string, options: RunAgentOptions) {
  const reply = await runAgent(input, options);
  if (workflowInfo().attempt === 1) throw ApplicationFailure.retryable('Not yet');
  return reply;
}

const { work } = proxyActivities<{ work(args: object): Promise<unknown> }>({ startToCloseTimeout: '1m' });

export const fulfil = (id: string) => work({ id });
