import { z } from 'zod';
import { type Config, defineConfig, tool } from '../../index.ts';
import { type ScriptedReply, type ScriptedRequest, scriptedModel } from '../../testing/index.ts';
import type { Call, Shop } from './data.ts';
import { type Rules, retailPolicy } from './policy.ts';
import { changesShop, found, isOperation, OPERATIONS } from './shop.ts';

/** One copy of the shop, with the script of the one session that uses it. */
export interface Branch {
  shop: Shop;
  /** The calls that the model has yet to make. */
  script: Call[];
  /** Every call that reached a tool's body. */
  log: (Call & { error?: string })[];
  /** What the model was shown in its latest request. */
  shown: ScriptedRequest['messages'];
}

export type Agent = 'governed' | 'control';

export const greeting = (branchId: string) => `Hello, I am a customer of shop ${branchId}.`;

const NO_RULES: Record<'read' | 'change', Rules> = {
  read: {},
  change: { autoApprove: 'true', autoApproveRepeats: true },
};

/** Two agents with the same tools: one under the shop's policy, and a control under none. */
export function retailConfig(instructions: string, branches: Map<string, Branch>): Config {
  const branchOf = (id: unknown) => found(branches.get(String(id)), 'Shop');
  const policy = retailPolicy((args) => branchOf(args.shop).shop);

  const toolsOf = (agent: Agent) =>
    Object.keys(OPERATIONS)
      .filter(isOperation)
      .map((name) => {
        const { description, input, changesShop, run } = OPERATIONS[name];
        const rules = agent === 'governed' ? policy[name] : NO_RULES[changesShop ? 'change' : 'read'];
        return tool<z.ZodObject, unknown>({
          name,
          description,
          tier: changesShop ? 'irreversible' : 'read',
          input: input.extend({ shop: z.string() }),
          ...rules,
          bind: { shop: 'subject.shop', ...rules.bind },
          run({ shop: id, ...args }) {
            const { shop, log } = branchOf(id);
            const entry: Branch['log'][number] = { name, args };
            log.push(entry);
            try {
              return run(shop, args);
            } catch (error) {
              entry.error = (error as Error).message;
              throw error;
            }
          },
        });
      });

  const model = scriptedModel(({ messages }) => {
    // A scripted model keeps every request, and a run makes tens of thousands.
    model.requests.length = 0;
    const said = messages.flatMap((message) => (message.role === 'user' ? message.text : [])).join('\n');
    const branch = branchOf(/customer of shop (\d+)\./.exec(said)?.[1]);
    branch.shown = [...messages];
    const call = branch.script.shift();
    return call ? replyWith(call) : 'Is there anything else that I can do for you?';
  });

  return defineConfig({
    models: { fetch: model },
    agents: {
      governed: { instructions, tools: toolsOf('governed'), serves: ['customer'] },
      control: { instructions, tools: toolsOf('control'), serves: ['customer'] },
    },
    limits: { callsPerReply: 1 },
    audiences: {
      customer: { fallbacks: { handedOver: 'YOU ARE BEING TRANSFERRED TO A HUMAN AGENT. PLEASE HOLD ON.' } },
    },
  });
}

/** A gold call as this agent's tools take it. */
function replyWith(call: Call): ScriptedReply {
  const { name, args } = call;
  if (name === 'transfer_to_human_agents') return { calls: [{ name: 'escalate', args: { reason: args.summary } }] };
  if (!changesShop(call)) return { calls: [call] };
  return { calls: [{ name: `propose_${name}`, args: { ...args, rationale: 'The customer asked for this.' } }] };
}
