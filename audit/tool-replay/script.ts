// A recording as the world of a sandboxed session: what tools, memory and people said, and to what.

import { offersRecall } from '../../activities/agents.ts';
import type { Recollection } from '../../activities/prime.ts';
import { FROM_RULE, ofType, type SessionEvent } from '../../core/events/index.ts';
import { eventOf } from '../../core/events/recorded.ts';
import { fold } from '../../core/fold/index.ts';
import type { Call } from '../../core/session/call.ts';
import type { Rulebook } from '../../core/session/rulebook.ts';
import { callOf, callSignature, must, newSession, type Session, turnOf } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import type { Recording } from '../recording.ts';
import type { World } from '../sandbox/session.ts';
import type { Answer } from '../sandbox/tools.ts';
import { type Act, actOf } from './acts.ts';

/** Turns by their kind and their place among those, as an outcome may come before or after a message. */
export function turnsByKey({ turns }: Session): Map<string, Turn> {
  const counts = { message: 0, outcome: 0 };
  const keyOf = (kind: keyof typeof counts) => `${kind} ${++counts[kind]}`;
  return new Map([...turns.values()].map((turn) => [keyOf(turn.outcomeOf ? 'outcome' : 'message'), turn]));
}

/** Whether a person ended the turn, or the record stops before its end. */
export const wasCutShort = ({ end }: Turn) =>
  !end || end.outcome === 'stopped' || end.outcome === 'handed_over' || end.failure === 'model_skipped';

/** Gives out what was recorded for a tool and its exact arguments, each once and in order. */
function byCall<Item>() {
  const queues = new Map<string, Item[]>();
  return {
    add({ tool, args }: Call, item: Item) {
      const key = callSignature(tool, args);
      queues.set(key, [...(queues.get(key) ?? []), item]);
    },
    take: ({ tool, args }: Call) => queues.get(callSignature(tool, args))?.shift(),
  };
}

function answerOf({ type, data }: SessionEvent<'agent.tool_returned' | 'agent.tool_failed'>): Answer {
  if (type === 'agent.tool_failed') return { kind: 'fault', text: data.detail, mayHaveRun: data.outcomeUnknown };
  const { ok, text, facts = [], marks, refused } = data;
  return ok ? { kind: 'result', value: text, facts, marks } : { kind: refused ? 'refusal' : 'error', text, marks };
}

export function scriptOf(rulebook: Rulebook, recording: Recording) {
  const events = recording.events.map(eventOf);
  const { data: identity, at } = must(ofType(events, 'agent.session.requested')[0], 'request');
  const recorded = newSession(rulebook, recording.session, identity, at);
  const answers = byCall<Answer>();
  const assessments = byCall<SessionEvent<'openclaw.action_assessed'>['data']>();
  const primed = new Map<string, Recollection>();
  const acts: Act[] = [];

  for (const [index, event] of events.entries()) {
    const act = actOf(recorded, event, events[index + 1]);
    if (act) acts.push(act);
    else if (
      event.type === 'agent.tool_failed' ||
      (event.type === 'agent.tool_returned' && event.source !== FROM_RULE)
    ) {
      answers.add(callOf(recorded, event.data.callId), answerOf(event));
    } else if (event.type === 'openclaw.action_assessed') {
      assessments.add(callOf(recorded, event.data.callId), event.data);
    } else if (event.type === 'agent.context_primed') {
      const { turnId, manifestId } = event.data;
      primed.set(`${turnId} ${recorded.agent}`, {
        ...event.data,
        canRecall: offersRecall(must(recording.manifests.get(manifestId), manifestId)),
      });
    }
    fold(recorded, event, (id) => must(recording.manifests.get(id), `manifest ${id}`));
  }

  const turns = turnsByKey(recorded);

  const twinOf = (session: Session) =>
    turns.get([...turnsByKey(session)].find(([, turn]) => turn === session.turn)?.[0] ?? '');
  const world: World = {
    readsMemory: false,
    answer: answers.take,
    assessment: assessments.take,
    recollection: (session) => primed.get(`${twinOf(session)?.id} ${session.agent}`) ?? { memories: [] },
    recorded: events,
    cutsShort(session) {
      const twin = twinOf(session);
      return twin !== undefined && wasCutShort(twin) && turnOf(session).modelCalls >= twin.modelCalls;
    },
  };
  return { identity, recorded, events, world, acts };
}
