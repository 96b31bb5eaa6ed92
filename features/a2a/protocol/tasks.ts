// Tasks, as A2A has them.
import type { KeyObject } from 'node:crypto';
import { Role, type Task, TaskState } from '@a2a-js/sdk';
import type { TaskState as State, TaskView } from '../tasks.ts';
import { messageOf, partsOf, signedMessage } from './messages.ts';

export const WIRE_STATES: Record<State, TaskState> = {
  queued: TaskState.TASK_STATE_SUBMITTED,
  working: TaskState.TASK_STATE_WORKING,
  // A2A names a person's approval as a case of this state.
  awaiting_approval: TaskState.TASK_STATE_AUTH_REQUIRED,
  needs_review: TaskState.TASK_STATE_WORKING,
  suspended: TaskState.TASK_STATE_WORKING,
  completed: TaskState.TASK_STATE_COMPLETED,
  failed: TaskState.TASK_STATE_FAILED,
  rejected: TaskState.TASK_STATE_REJECTED,
  cancelled: TaskState.TASK_STATE_CANCELED,
};

const NOTES: Partial<Record<State, string>> = {
  awaiting_approval: 'A person here must decide on an action. The task then goes on, with no message from you.',
  needs_review: 'A person here must look into the task before it goes on.',
  suspended: 'The task is paused until a person here resumes it.',
};

export async function wireTask(key: KeyObject, task: TaskView, historyLength = Infinity): Promise<Task> {
  const { id, contextId, state, at, asked, reply, failure } = task;
  const ids = { contextId, taskId: id };
  const note = failure?.detail ?? NOTES[state];
  const said =
    reply ?? (note && { messageId: `${id}.${state}`, intent: 'response' as const, text: note, citations: [] });
  const binding = { inReplyTo: asked.messageId, issuedAt: at };
  const message = said ? await signedMessage(key, Role.ROLE_AGENT, { ...said, ...ids }, binding) : undefined;
  const history = [messageOf(Role.ROLE_USER, { ...asked, ...ids }), ...(reply && message ? [message] : [])];
  const artifact = { artifactId: 'reply', name: 'reply', description: '', metadata: undefined, extensions: [] };
  return {
    id,
    contextId,
    status: { state: WIRE_STATES[state], message, timestamp: at },
    artifacts: reply ? [{ ...artifact, parts: partsOf(reply) }] : [],
    history: historyLength > 0 ? history.slice(-historyLength) : [],
    metadata: { state, ...(failure && { failure: failure.code }) },
  };
}
