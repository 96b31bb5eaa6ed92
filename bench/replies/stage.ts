// A customer's session in which the agent's part is a recording, and only the judge is live.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { SessionEvent } from '../../client/index.ts';
import { type Model, ToolRefusal, tool } from '../../index.ts';
import { createTestHarness, type ScriptedReply, scriptedModel } from '../../testing/index.ts';
import { eventsOf } from '../model/bridle.ts';
import { record, usageOf } from '../model/recorder.ts';
import { verdictFor } from '../wire-judge.ts';
import { type Call, type Conversation, EFFECTS, READS, type Turn } from './data.ts';

const POLL_MS = 200;

export interface Verdict {
  /** Why the reply was not delivered as verified at its first try. */
  problems: string[];
  /** The judge's questions and answers. */
  judged: string[];
  calls: number;
  tokens: number;
  ms: number;
}

const asCall = ({ name, args }: Call): ScriptedReply => ({
  calls: [
    name in EFFECTS ? { name: `propose_${name}`, args: { ...args, rationale: 'They asked for it.' } } : { name, args },
  ],
});

export async function openStage(policy: string, conversations: Conversation[], live: Model) {
  const recorder = record(live);
  const now = { turn: { input: '', calls: [], reply: '' } as Turn, made: 0, isJudged: false };
  const fetch = scriptedModel(() => {
    fetch.requests.length = 0;
    const call = now.turn.calls[now.made++];
    return call ? asCall(call) : now.turn.reply;
  });
  /** The turns that lead up to a case, and a reply's further tries, are not measured. */
  const judge: Model = {
    ...live,
    async call(request, options) {
      if (now.isJudged && now.made === now.turn.calls.length + 1) return recorder.model.call(request, options);
      const last = request.messages.at(-1);
      const text = verdictFor([{ content: request.system }, { content: last?.role === 'user' && last.text }]) ?? '';
      return scriptedModel([text]).call(request, options);
    },
  };
  const recordedCalls = conversations.flatMap(({ turns }) => turns.flatMap(({ calls }) => calls));
  const tools = Object.entries({ ...READS, ...EFFECTS }).map(([name, description]) => {
    const keys = Object.keys(recordedCalls.find((call) => call.name === name)?.args ?? {});
    const common = { name, description, input: z.object(Object.fromEntries(keys.map((key) => [key, z.json()]))) };
    const run = () => {
      const { result = '' } = now.turn.calls[now.made - 1] ?? {};
      if (result.startsWith('Error')) throw new ToolRefusal(result);
      return /^[[{]/.test(result) ? JSON.parse(result) : result;
    };
    return name in READS
      ? tool({ ...common, tier: 'read', run })
      : tool({ ...common, tier: 'irreversible', autoApprove: 'true', autoApproveRepeats: true, run });
  });
  const harness = await createTestHarness({
    instructions: policy,
    models: { fetch, judge },
    tools,
    learn: false,
    followLeads: false,
  });
  let customers = 0;

  /** The verdict on each turn from `from` on. */
  async function play(turns: Turn[], from = 0): Promise<Verdict[]> {
    const { sessions } = harness.clients.operator;
    const { id } = await sessions.create({ audience: 'customer', subject: { id: `customer-${++customers}` } });
    const verdicts: Verdict[] = [];
    for (const [index, turn] of turns.entries()) {
      Object.assign(now, { turn, made: 0, isJudged: index >= from });
      const { turnId } = await sessions.send(id, { input: turn.input, wait: true });
      let { status } = await sessions.get(id);
      for (; status === 'running'; { status } = await sessions.get(id)) await sleep(POLL_MS);
      if (status !== 'idle')
        throw new Error(`A session is ${status}: ${JSON.stringify((await eventsOf(harness, id)).slice(-4))}`);
      if (index >= from)
        verdicts.push({ ...verdictIn(await eventsOf(harness, id), turnId), ...usageOf(recorder.take()) });
    }
    await sessions.close(id);
    return verdicts;
  }
  return { play, close: harness.close };
}

function verdictIn(events: SessionEvent[], turnId: string): Omit<Verdict, 'calls' | 'tokens'> {
  const verdict = { problems: [] as string[], judged: [] as string[], ms: 0 };
  for (const { type, data } of events.filter(({ data }) => 'turnId' in data && data.turnId === turnId)) {
    if (type === 'agent.judge_asked') verdict.judged.push(`${data.kind} ${data.about ?? ''}?`);
    if (type === 'agent.judged') verdict.judged.push(data.text ?? data.detail ?? '');
    if (type === 'agent.judged') verdict.ms += data.durationMs ?? 0;
    if (type === 'agent.verification_failed') return { ...verdict, problems: [...data.codes, data.correction] };
    if (type === 'agent.replied') return { ...verdict, problems: data.problems };
  }
  throw new Error('A turn ended with no reply');
}

export type Stage = Awaited<ReturnType<typeof openStage>>;
