import type { SessionEvent } from '../events/index.ts';
import type { Folds } from '../session/rulebook.ts';
import { must, type Session } from '../session/state.ts';
import type { Escalation } from '../types/resources.ts';
import { say } from '../wording/index.ts';

function open(
  session: Session,
  { data, at }: SessionEvent<'agent.escalated' | 'agent.taken_over'>,
  why: Pick<Escalation, 'reason' | 'detail'>,
) {
  const escalation: Escalation = {
    id: data.escalationId,
    sessionId: session.ref.id,
    subjectId: session.identity.subject?.id,
    ...why,
    status: 'open',
    takenBy: null,
    createdAt: at,
  };
  session.escalations.set(escalation.id, escalation);
  session.escalation = escalation;
  if (session.turn) session.turn.stopping = true;
  return escalation;
}

export const handoverFolds = {
  'agent.escalated'(session, event) {
    open(session, event, { reason: event.data.reason, detail: event.data.detail });
  },

  'agent.taken_over'(session, event) {
    const escalation = session.escalation ?? open(session, event, { reason: 'taken_over', detail: '' });
    escalation.status = 'taken';
    escalation.takenBy = event.data.actor;
  },

  'agent.person_replied'(session, { data: { actor, text }, at }) {
    session.directors.add(actor);
    session.conversation.push({ role: 'person', at, actor, text });
    // The queued messages have passed no input guardrail, so an agent that has one is not shown them.
    const asked = session.manifest?.guardsInput === false ? session.queue.filter(({ outcomeOf }) => !outcomeOf) : [];
    for (const { input } of asked) session.notes.push(say(session, 'sentToColleague', { text: JSON.stringify(input) }));
    session.notes.push(say(session, 'colleagueReplied', { text: JSON.stringify(text) }));
  },

  'agent.handed_back'(session, { data: { note, actor }, at, seq }) {
    if (note) session.directors.add(actor);
    must(session.escalation, 'escalation').status = 'closed';
    session.escalation = null;
    session.activeAt = { at, seq };
    for (const conflict of session.conflicts.values()) conflict.open = false;
    session.notes.push(
      note ? say(session, 'handedBackWithNote', { note: JSON.stringify(note) }) : say(session, 'handedBack'),
    );
  },
} satisfies Partial<Folds>;
