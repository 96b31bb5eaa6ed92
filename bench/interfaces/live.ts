// How soon a token reaches those who watch, and a decision its tool.
import { EventEmitter, once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { must } from '../../core/session/state.ts';
import { GIVE_UP_MS, type Provider } from './provider.ts';
import { propose, reaches } from './sessions.ts';
import type { Stage } from './stage.ts';
import { inParallel, medianOf, type Size, type Times, timed } from './timing.ts';

/** A model's time to its first token, and a person's to decide. Neither is counted. */
const THINK_MS = 100;
const AT_ONCE = 32;
/** It ends in a space, so that no part of it can be held back as the start of a placeholder. */
const WORD = 'well ';

const talk = async (stage: Stage) => (await stage.as('operator').sessions.create({ agent: 'talker', input: 'Hi' })).id;

export async function timeFirstToken(stage: Stage, provider: Provider, { repeats }: Size): Promise<Times> {
  const sample = async () => {
    const frames = stage.as('operator').sessions.stream(await talk(stage));
    const until = async (type: string) => {
      while (must((await frames.next()).value, type).type !== type);
    };
    const shown = until('delta');
    await provider.holds(1);
    await sleep(THINK_MS);
    provider.say(WORD);
    const time = await timed(() => shown);
    provider.finish();
    await until('agent.turn.completed');
    await frames.return(undefined);
    return time;
  };
  return { 'first token, from the provider to the client': await medianOf(repeats * 3, sample) };
}

/** Plain sockets, as a thousand typed clients in one process would take more CPU than the server. */
function createAudience(stage: Stage) {
  const { url, keys } = stage.published();
  const headers = { authorization: `Bearer ${keys.operator}`, accept: 'text/event-stream' };
  const heard = new EventEmitter();
  const counts = new Map<string, number>();
  const requests: ReturnType<typeof get>[] = [];
  const onEvent = ({ event = '' }) => {
    counts.set(event, (counts.get(event) ?? 0) + 1);
    heard.emit(`${event} ${counts.get(event)}`);
  };
  return {
    async join(id: string): Promise<void> {
      const request = get(`${url}/v1/sessions/${id}/events`, { headers, agent: false });
      requests.push(request);
      const [response] = await once(request, 'response');
      if (response.statusCode !== 200) throw new Error(`A stream was answered with ${response.statusCode}`);
      response.setEncoding('utf8').on('data', createParser({ onEvent }).feed);
    },
    /** Resolves once there have been this many frames of a type for each client. */
    async hears(type: string, each = 1): Promise<void> {
      const total = each * requests.length;
      if ((counts.get(type) ?? 0) < total)
        await once(heard, `${type} ${total}`, { signal: AbortSignal.timeout(GIVE_UP_MS) });
    },
    leave(): void {
      for (const request of requests) request.destroy();
    },
  };
}

/** Each time ends when the last client has the frame. */
export async function timeFanOut(stage: Stage, provider: Provider, clients: number, { repeats }: Size): Promise<Times> {
  const times: Times = {};
  for (const [name, sessions] of Object.entries({ 'one session': 1, 'a session each': clients })) {
    const ids = await inParallel(sessions, AT_ONCE, () => talk(stage));
    await provider.holds(sessions);
    const audience = createAudience(stage);
    times[`${name}, all connect and catch up`] = await timed(async () => {
      await inParallel(clients, AT_ONCE, (index) => audience.join(must(ids[index % sessions], 'session')));
      await audience.hears('agent.model_requested');
    });
    times[`${name}, a token`] = await medianOf(repeats * 3, async (said) => {
      await sleep(THINK_MS);
      return timed(() => {
        provider.say(WORD);
        return audience.hears('delta', said + 1);
      });
    });
    times[`${name}, the finished reply`] = await timed(() => {
      provider.finish();
      return audience.hears('agent.replied');
    });
    await audience.hears('agent.turn.completed');
    audience.leave();
  }
  return times;
}

export async function timeApproval(stage: Stage, { repeats }: Size): Promise<Times> {
  const reviewer = stage.as('reviewer');
  const sample = async () => {
    const { id, digest, sessionId } = await propose(stage);
    await sleep(THINK_MS);
    const decided = process.hrtime.bigint();
    await reviewer.proposals.decide(id, { decision: 'approve', digest });
    await sleep(THINK_MS);
    await reaches(reviewer, sessionId, 'idle');
    const started = /Started at (\d+)ns/.exec(JSON.stringify(await reviewer.sessions.events(sessionId)));
    return Number(BigInt(must(started?.[1], "tool's result")) - decided) / 1e6;
  };
  return { "from the decision to the tool's start": await medianOf(repeats * 2, sample) };
}
