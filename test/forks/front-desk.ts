// Three agents, whose model acts on the first word of a message.
import { z } from 'zod';
import { agentTool, type Config, clientTool, handoffTool, tool } from '../../index.ts';
import { type ScriptedReply, type ScriptedRequest, scriptedModel } from '../../testing/index.ts';

const CALLS: Record<string, { name: string; args: object }> = {
  pay: { name: 'propose_pay', args: { args: { payee: 'Ada' }, rationale: 'They asked.' } },
  locate: { name: 'locate', args: { why: '<b>maps</b>\u202e' } },
  diary: { name: 'read_diary', args: {} },
  transfer: { name: 'transfer_to_billing', args: {} },
  ask: { name: 'ask_clerk', args: { task: 'diary please' } },
};

function answer({ input, results: [result], system }: ScriptedRequest): ScriptedReply {
  const call = CALLS[input.split(' ')[0]];
  if (call && !result) return { calls: [call] };
  if (system.includes('pirate')) return 'Arr!';
  return result?.label && call.name !== 'transfer_to_billing' ? `Here it is [${result.label}].` : 'Thank you!';
}

export function frontDesk() {
  const paid: string[] = [];
  const diary = tool({
    name: 'read_diary',
    tier: 'read',
    description: "Read the user's diary",
    input: z.object({}),
    credentials: ['calendar'],
    run: () => 'Free',
  });
  const tools = [
    diary,
    tool({
      name: 'pay',
      tier: 'irreversible',
      description: 'Pay someone',
      input: z.object({ payee: z.string() }),
      autoApprove: 'true',
      run: ({ payee }) => ({ payments: paid.push(payee) }),
    }),
    clientTool({
      name: 'locate',
      tier: 'read',
      description: 'Ask the device where it is',
      input: z.object({ why: z.string() }),
      output: z.object({ city: z.string() }),
    }),
    handoffTool('billing', { description: 'For invoices' }),
    agentTool('clerk', { description: 'Keeps the diary' }),
  ];
  const config: Config = {
    models: { fetch: scriptedModel(answer) },
    agents: {
      desk: { tools, learn: false },
      billing: { tools: [], learn: false },
      clerk: { tools: [diary], learn: false },
    },
  };
  return { config, paid };
}

export const DESK = { agent: 'desk' };
