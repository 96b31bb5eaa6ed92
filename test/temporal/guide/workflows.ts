import { runAgent } from 'bridle-harness/workflow';

export async function handleComplaint(complaint: string): Promise<string> {
  const reply = await runAgent<{ refunded: boolean }>(complaint, { taskQueue: 'agents', key: 'decide' });
  return reply.verified && reply.output?.refunded ? 'refunded' : 'open';
}
