// Another agent's tasks, as turns of the session that its conversation has here.

import { type Agents, requireModels } from '../../../activities/agents.ts';
import { type Identity, type Opener, openSession, successorKey } from '../../../activities/open-session.ts';
import { FROM_API } from '../../../core/events/index.ts';
import { must, profileOf, type Session, turnIdOf } from '../../../core/session/state.ts';
import type { Profile, SessionRef } from '../../../core/types/identity.ts';
import { changesTo } from '../../../store/changes.ts';
import { type Append, ifErased, LATEST } from '../../../store/journal.ts';
import { sessionWithRequestKey } from '../../../store/listings.ts';
import { activeTraceparent } from '../../../telemetry/turn-trace.ts';
import { BridleError } from '../../../values/errors.ts';
import { eventsOfConversation, findMessage, messagesIn, remarkOf, tasksAskedBy } from '../conversations.ts';
import { A2A_LIMITS, conversationIdOf, messageKeyOf } from '../schema.ts';
import { masked } from '../screen.ts';
import { sessionIdOfTask, type TaskView, tasksOf, taskView } from '../tasks.ts';
import type { TaskInbox } from './handler.ts';

export interface Visitor extends Profile {
  actor: string;
  /** What its conversations are kept under. */
  peer: string;
  /** Whether private values are taken out of the replies that it is given. */
  masksReplies?: boolean;
}

export function inboxOf(services: Opener & { agents: Agents }, visitor: Visitor): TaskInbox {
  const { store } = services;
  const { tenant, peer, actor, agent, audience, workRole } = visitor;
  const scope = store.scope(tenant);

  /** Runs `work` in the conversation's open session. One that has timed out, or been erased, is followed by another. */
  async function inSession<T>(conversationId: string, work: (session: Session, append: Append) => Promise<T>) {
    const identity: Identity = {
      ...{ actor, agent, audience, workRole, routeId: `a2a/${audience}`, entryChannel: 'a2a' },
      dataPlanes: requireModels(services.agents({ tenant, agent, audience, workRole })).dataPlanes,
      ...{ parentSessionId: null, previousSessionId: null, correlationId: conversationId },
      ...{ subject: { id: `agent:${peer}` }, metadata: {} },
    };
    for (let previous: SessionRef | undefined; ; ) {
      const key = previous ? successorKey(previous) : conversationId;
      const id = await sessionWithRequestKey(scope, key);
      const next = { ...identity, previousSessionId: previous?.id ?? null };
      const ref: SessionRef = id ? { tenant, id } : (await openSession(services, tenant, next, key)).session;
      const done = await store.journal
        .withSession(ref, LATEST, async (session, append) =>
          session.closing === 'idle_timeout' ? undefined : { result: await work(session, append) },
        )
        .catch(ifErased(() => undefined));
      if (done) return done.result;
      previous = ref;
    }
  }

  async function screened(session: Session, task: TaskView): Promise<TaskView> {
    if (!task.reply || !visitor.masksReplies) return task;
    const { detectors } = services.agents(profileOf(session));
    const said = await masked(task.reply, detectors, session.masks.dictionary.matcher);
    return { ...task, reply: { ...said, messageId: task.reply.messageId } };
  }

  async function view(taskId: string, atLeast: number): Promise<TaskView | undefined> {
    const id = sessionIdOfTask(taskId);
    if (!id) return undefined;
    return store.journal
      .withSession({ tenant, id }, atLeast, (session) => {
        const task = tasksOf(session).all.get(taskId);
        return task?.asked.peer === peer ? screened(session, taskView(session, task)) : undefined;
      })
      .catch((error) => {
        if (error instanceof BridleError && ['not_found', 'erased'].includes(error.code)) return undefined;
        throw error;
      });
  }

  const sessionOf = (taskId: string) => ({ tenant, id: must(sessionIdOfTask(taskId), 'session of a task') });

  return {
    receive(contextId, message) {
      const conversationId = conversationIdOf(peer, contextId);
      const messageKey = messageKeyOf(peer, message.messageId);
      return inSession(conversationId, async (session, append) => {
        const first = await findMessage(scope, 'agent.a2a_received', messageKey);
        if (first?.data.turnId) return { taskId: first.data.turnId, repeated: true };
        const said = messagesIn(await eventsOfConversation(scope, conversationId));
        const known = said.findLastIndex(
          ({ sessionId, type }) => sessionId === session.ref.id && type === 'agent.a2a_received',
        );
        const missed = said.slice(known + 1).filter(({ sessionId }) => sessionId !== session.ref.id);
        const earlier = missed.length > 0 ? missed.slice(-A2A_LIMITS.messagesShown).map(remarkOf) : undefined;
        const turnId = turnIdOf(session.ref, session.turns.size + 1);
        const data = { ...message, peer, agent, conversationId, contextId, messageKey, turnId, earlier };
        await append(FROM_API, { type: 'agent.a2a_received', data: { ...data, traceparent: activeTraceparent() } });
        return { taskId: turnId, repeated: false };
      });
    },

    recordRefusal(contextId, { code, message: detail }) {
      const conversationId = conversationIdOf(peer, contextId);
      return inSession(conversationId, async ({ closing }, append) => {
        if (!closing)
          await append(FROM_API, { type: 'agent.a2a_failed', data: { peer, conversationId, code, detail } });
      });
    },

    get: (taskId) => view(taskId, LATEST),

    async *watch(taskId, signal) {
      for await (const suspect of changesTo(store.changes, sessionOf(taskId).id, signal)) {
        const task = await view(taskId, suspect ? LATEST : 0);
        if (!task) return;
        yield task;
      }
    },

    cancel: (turnId) =>
      store.journal.withSession(sessionOf(turnId), LATEST, async (session, append) => {
        const task = tasksOf(session).all.get(turnId);
        if (task?.asked.peer !== peer || task.end || task.cancelled) return;
        await append(FROM_API, { type: 'agent.a2a_cancel_requested', data: { turnId } });
      }),

    async list(contextId) {
      const ids = await tasksAskedBy(scope, peer, contextId && conversationIdOf(peer, contextId));
      return (await Promise.all(ids.map((id) => view(id, 0)))).filter((task) => task !== undefined);
    },
  };
}
