// A question to a member, put to a copy of its session, so that nothing of it is kept.
import type { AgentSettings } from '../../../activities/agents.ts';
import type { Services } from '../../../activities/step.ts';
import { message } from '../../../audit/sandbox/people.ts';
import { openSandbox, type Sandbox, type SandboxOptions, type World } from '../../../audit/sandbox/session.ts';
import { ofType } from '../../../core/events/index.ts';
import { replyOf } from '../../../core/types/transcript.ts';
import { withoutCitations } from '../../../grounding/citations.ts';
import { BridleError } from '../../../values/errors.ts';
import type { ProbeMode } from '../../evals/schema/population.ts';
import type { GuestAdapter } from '../contract.ts';
import { asNative } from './cast.ts';

const WORLD: World = {
  readsMemory: false,
  answer: () => ({ kind: 'refusal', text: 'No tool runs now. Answer the question.' }),
  recollection: () => ({ memories: [] }),
  // The first answer stands, whatever VERIFY makes of it: a probe asks for an opinion.
  cutsShort: ({ turn }) => (turn?.corrections ?? 0) > 0,
};

function probing(adapter: GuestAdapter): GuestAdapter {
  return {
    runtime: adapter.runtime,
    toolName: (name) => adapter.toolName?.(name) ?? name,
    async restore(snapshot, setup) {
      const guest = await adapter.restore(snapshot, setup);
      const runTurn = (question: string) => guest.probe?.(question) ?? guest.runTurn(question);
      return { runTurn, snapshot: async () => null, close: () => guest.close() };
    },
  };
}

function answering(settings: AgentSettings, mode: ProbeMode): AgentSettings {
  const { guest } = settings;
  const plain = { ...settings, output: null, doubleCheck: false, guardrails: { input: [], output: [] } };
  if (guest && mode === 'harness') return { ...plain, guest: { ...guest, adapter: probing(guest.adapter) } };
  return { ...asNative(plain, ''), adapt: () => null };
}

/** In `harness` mode a guest answers, from its snapshot. In `model` mode its model does, from the session's transcript. */
export async function askProbe(
  services: Services,
  member: Omit<SandboxOptions, 'world'>,
  question: string,
  mode: ProbeMode,
): Promise<{ sandbox: Sandbox; answer: string | null; error?: string }> {
  const agent = member.agent.vary((settings) => answering(settings, mode));
  const sandbox = await openSandbox(services, { ...member, agent, world: WORLD });
  const since = sandbox.events.length;
  try {
    await sandbox.tell(message(sandbox.session, question));
  } catch (error) {
    if (!(error instanceof BridleError && error.code === 'unavailable')) throw error;
    return { sandbox, answer: null, error: error.message };
  }
  const last = ofType(sandbox.events.slice(since), 'agent.guest_responded', 'agent.model_responded').at(-1);
  const text = last && (last.type === 'agent.guest_responded' ? last.data.text : replyOf(last.data.parts));
  return text
    ? { sandbox, answer: withoutCitations(text).trim() }
    : { sandbox, answer: null, error: 'It gave no answer' };
}
