// Each task that another agent asked for ends in one `agent.a2a_sent`, or in one `agent.a2a_failed`.

import type { Draft } from '../../core/events/index.ts';
import type { Consequences } from '../../core/session/rulebook.ts';
import { must, type Session } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { withoutCitations } from '../../grounding/citations.ts';
import { digestOf } from '../../values/digest.ts';
import { isJsonObject, type Json } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { clip } from '../../values/text.ts';
import { documentsBehind } from '../documents/evidence.ts';
import { refId } from '../documents/schema.ts';
import { A2A_LIMITS, type A2aFailure, type Citation, content, messageKeyOf } from './schema.ts';
import type { PeerTask } from './tasks.ts';
import { tasksOf } from './tasks.ts';

export function* answerPeers(session: Session): Consequences {
  for (const task of tasksOf(session).open) {
    const turn = must(session.turns.get(task.asked.turnId), 'turn of a task');
    if (task.cancelled && turn.phase === 'queued') {
      yield { type: 'agent.turn.completed', data: { turnId: turn.id, outcome: 'stopped' } };
    }
    const end = !task.end && turn.end && endOf(session, task, turn);
    if (end) yield end;
  }
}

/** What the other agent is told is fixed here: nothing of an error, a guardrail or a reviewer reaches it. */
function endOf(session: Session, task: PeerTask, { end, reply }: Turn): Draft | null {
  const { peer, conversationId, turnId, contextId, messageKey: answers } = task.asked;
  const about = { peer, conversationId, turnId, answers };
  const failed = (code: A2aFailure, detail: string): Draft => ({
    type: 'agent.a2a_failed',
    data: { ...about, code, detail },
  });
  const sent = (text: string, labels: string[] = [], output?: Json): Draft => {
    const payload = output === undefined ? undefined : isJsonObject(output) ? output : { value: output };
    const said = { intent: 'response' as const, text, payload, citations: citationsOf(session, labels) };
    if (!content.safeParse(said).success) return failed('failed', 'The reply was too long to send.');
    const messageId = `msg_${digestOf([session.identity.nonce, turnId]).slice(0, 32)}`;
    const ids = { contextId, messageId, messageKey: messageKeyOf(peer, messageId) };
    return { type: 'agent.a2a_sent', data: { ...about, ...ids, ...said, agent: session.identity.agent } };
  };

  if (reply?.verified && reply.cutShort) {
    const said = clip(withoutCitations(reply.text), LIMITS.toolPageChars);
    return failed('cut_short', `A limit stopped the agent, so the task may not be finished. It said: ${said}`);
  }
  if (reply?.verified) return sent(reply.text, reply.evidence, reply.output);
  if (reply) return failed('unverified_reply', 'The agent could not support its reply, which is withheld.');
  if (end?.outcome === 'stopped' || task.cancelled) return failed('cancelled', 'The task was stopped.');
  if (end?.failure === 'guardrail') return failed('policy_blocked', 'A policy blocked the message or its reply.');
  if (end?.outcome !== 'handed_over') return failed('failed', 'The agent could not finish the task.');
  const byPerson = session.conversation.slice(task.line).find(({ role }) => role === 'person');
  if (byPerson?.role === 'person') return sent(byPerson.text);
  return session.escalation && !session.closing ? null : failed('failed', 'A person had the task, and did not reply.');
}

/** What kind of thing each label is, and none of its text. */
export function citationsOf({ evidence }: Session, labels: string[]): Citation[] {
  return labels.slice(0, A2A_LIMITS.citations).flatMap((label) => {
    const item = evidence.get(label);
    if (!item) return [];
    const [document, ...others] = documentsBehind(item);
    return { label, kind: item.kind, source: document && others.length === 0 ? refId(document) : item.tool };
  });
}
