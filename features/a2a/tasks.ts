// A task is a turn that another agent asked for.
import type { EventData, SessionEvent } from '../../core/events/index.ts';
import { statusOf } from '../../core/rules/plan.ts';
import { slice } from '../../core/session/rulebook.ts';
import { must, type Session } from '../../core/session/state.ts';
import type { A2aFailure, Content } from './schema.ts';

export interface PeerTask {
  asked: EventData<'agent.a2a_received'> & { turnId: string };
  /** How many lines the session's conversation had before it. */
  line: number;
  cancelled: boolean;
  end?: SessionEvent<'agent.a2a_sent' | 'agent.a2a_failed'>;
}

/** `all` is by turn. */
export const tasksOf = slice('a2a', () => ({ all: new Map<string, PeerTask>(), open: [] as PeerTask[] }));

export type TaskState =
  | 'queued'
  | 'working'
  | 'awaiting_approval'
  | 'needs_review'
  | 'suspended'
  | 'completed'
  | 'failed'
  | 'rejected'
  | 'cancelled';

/** All that the other agent may know of a task. */
export interface TaskView {
  id: string;
  contextId: string;
  state: TaskState;
  at: string;
  asked: Content & { messageId: string };
  reply?: Content & { messageId: string };
  failure?: { code: A2aFailure; detail: string };
}

export const isOver = ({ reply, failure }: TaskView) => reply !== undefined || failure !== undefined;

/** The session that a task id names, if it has the form of one. */
export const sessionIdOfTask = (taskId: string) => /^turn_(\w{26})_\d+$/.exec(taskId)?.[1];

export function contentOf({ intent, text, payload, citations }: Content): Content {
  return { intent, text, payload, citations };
}

export function taskView(session: Session, { asked, end }: PeerTask): TaskView {
  const said = (data: Content & { messageId: string }) => ({ ...contentOf(data), messageId: data.messageId });
  const task = { id: asked.turnId, contextId: asked.contextId, asked: said(asked), at: end?.at ?? session.updatedAt };
  if (!end) return { ...task, state: openState(session, asked.turnId) };
  if (end.type === 'agent.a2a_sent') return { ...task, state: 'completed', reply: said(end.data) };
  const { code, detail } = end.data;
  const state = code === 'cancelled' ? code : code === 'policy_blocked' ? 'rejected' : 'failed';
  return { ...task, state, failure: { code, detail } };
}

function openState(session: Session, turnId: string): TaskState {
  const turn = must(session.turns.get(turnId), turnId);
  if (turn.phase === 'queued') return 'queued';
  if (turn.end) return 'needs_review';
  const status = statusOf(session);
  return status === 'awaiting_approval' || status === 'needs_review' || status === 'suspended' ? status : 'working';
}
