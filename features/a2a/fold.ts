import type { SessionEvent } from '../../core/events/index.ts';
import { queueTurn } from '../../core/fold/turns.ts';
import type { Folds } from '../../core/session/rulebook.ts';
import { must, type Session } from '../../core/session/state.ts';
import { shown } from './hearsay.ts';
import { tasksOf } from './tasks.ts';

function endTask(session: Session, event: SessionEvent<'agent.a2a_sent' | 'agent.a2a_failed'>): void {
  const task = tasksOf(session).all.get(event.data.turnId ?? '');
  if (!task) return;
  task.end = event;
  tasksOf(session).open = tasksOf(session).open.filter((other) => other !== task);
}

export const a2aFolds = {
  'agent.a2a_received'(session, event) {
    const { turnId, peer, conversationId, earlier, traceparent } = event.data;
    if (turnId === undefined) return;
    const message = shown({ ...event.data, from: 'them' });
    const input = JSON.stringify({ agent: peer, conversationId, earlier: earlier?.map(shown), message });
    const task = { asked: { ...event.data, turnId }, line: session.conversation.length, cancelled: false };
    tasksOf(session).all.set(turnId, task);
    tasksOf(session).open.push(task);
    const turn = queueTurn(session, event, {
      id: turnId,
      input,
      ownIds: [conversationId],
      actor: session.identity.actor,
      traceparent,
    });
    session.conversation.push({ role: 'user', turn, peer });
  },

  'agent.a2a_cancel_requested'(session, { data: { turnId } }) {
    must(tasksOf(session).all.get(turnId), turnId).cancelled = true;
    if (session.turn?.id === turnId) session.turn.stopping = true;
  },

  'agent.a2a_sent': endTask,
  'agent.a2a_failed': endTask,
} satisfies Partial<Folds>;
