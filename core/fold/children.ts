import { noteMarks } from '../session/masks.ts';
import type { Folds } from '../session/rulebook.ts';
import { callOf, must, type Session, turnOf } from '../session/state.ts';
import { plus } from '../types/budget.ts';
import { addCost } from './attempts.ts';

const childOf = (session: Session, callId: string) => must(callOf(session, callId).child, 'child');

export const childFolds = {
  'agent.handed_off'(session, { data }) {
    turnOf(session).handOffs.push(data.to);
  },

  /** The whole share counts as spent until the child says what it used. */
  'agent.child_requested'(session, { data: { childId: id, tool: _, agent, task, outputSchema, ...lineage }, seq }) {
    Object.assign(callOf(session, lineage.callId), {
      status: 'delegated',
      cause: seq,
      child: { id, lineage, agent, task, outputSchema },
    });
    session.budget.spent = plus(session.budget.spent, lineage.share);
  },

  'agent.child_started'(session, { data, seq }) {
    callOf(session, data.callId).cause = seq;
    childOf(session, data.callId).started = true;
  },

  'agent.child_stopped'(session, { data }) {
    childOf(session, data.callId).stopped = true;
  },

  'agent.child_returned'(
    session,
    { data: { callId, spent, costUsd = 0, unpricedCalls = 0, grounded, effects, directors, contested = {}, inReply } },
  ) {
    const child = childOf(session, callId);
    Object.assign(child, { grounded, effects, inReply });
    session.budget.spent = plus(plus(session.budget.spent, child.lineage.share, -1), spent);
    addCost(session, costUsd);
    session.usage.unpricedCalls += unpricedCalls;
    for (const director of directors) session.directors.add(director);
    for (const [key, id] of Object.entries(contested)) session.contestedElsewhere.set(key, id);
  },

  'agent.marks_inherited'(session, { data }) {
    noteMarks(session, data.marks, '');
    session.masks.inTask = data.inTask;
  },

  'agent.parent_answered'(session) {
    session.reported = true;
  },
} satisfies Partial<Folds>;
