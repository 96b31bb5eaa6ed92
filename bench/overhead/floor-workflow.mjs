import { proxyActivities, proxyLocalActivities } from '@temporalio/workflow';

const { callModel } = proxyActivities({ startToCloseTimeout: '1 minute' });
const { readPage } = proxyLocalActivities({ startToCloseTimeout: '1 minute' });

export async function floorSession(input) {
  let reply = await callModel({ role: 'user', content: input });
  while (reply.tool_calls) {
    const [call] = reply.tool_calls;
    const content = await readPage(JSON.parse(call.function.arguments));
    reply = await callModel({ role: 'tool', tool_call_id: call.id, content });
  }
  return reply.content;
}
