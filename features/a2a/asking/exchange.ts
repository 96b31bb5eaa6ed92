// Asking another agent, from a tool call. All that it needs to go on after a restart is in the conversation's events.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Draft, EventData } from '../../../core/events/index.ts';
import { callOf, type Session } from '../../../core/session/state.ts';
import type { ToolContext } from '../../../core/types/tool.ts';
import { digestOf } from '../../../values/digest.ts';
import { LIMITS } from '../../../values/limits.ts';
import { clip } from '../../../values/text.ts';
import { citationsOf } from '../answers.ts';
import { type ExchangeEvent, eventsOfConversation, findMessage, messagesIn, remarkOf } from '../conversations.ts';
import { shown } from '../hearsay.ts';
import { A2A_LIMITS, type Content, conversationIdOf, ExchangeFailure, messageKeyOf } from '../schema.ts';
import { speakerOf } from '../speaker.ts';
import { contentOf } from '../tasks.ts';
import type { Link, Progress } from './link.ts';

export interface Counterpart {
  peer: string;
  connect(): Promise<Link>;
  /** Takes out of a message what may not leave. */
  screen(said: Content): Promise<Content>;
  /** Takes secrets out of a failure's text. */
  hide?(text: string): string;
  waitMs: number;
}

type Asked = Omit<EventData<'agent.a2a_sent'>, 'agent'>;

const FIRST_POLL_MS = 50;
const LAST_POLL_MS = 2000;

export function exchangeWith(context: ToolContext, { peer, connect, screen, hide = String, waitMs }: Counterpart) {
  const { step, callId, again } = speakerOf(context);
  const scope = step.store.scope(context.tenant);
  const read = <T>(take: (session: Session) => T) => step.store.journal.withSession(step.session, step.seq, take);
  const record = (fact: (by: { agent: string; tool: string }) => Draft) =>
    step.store.journal.withSession(step.session, step.seq, (session, append) =>
      append(step.id, fact({ agent: session.identity.agent, tool: callOf(session, callId).tool })),
    );

  /** `answers` is set if the task is over, and so need not be looked at again. */
  async function fail({ code, message }: ExchangeFailure, about: { conversationId?: string; answers?: string }) {
    const detail = clip(hide(message), LIMITS.errorDetailChars);
    await record(({ tool }) => ({ type: 'agent.a2a_failed', data: { ...about, peer, callId, tool, code, detail } }));
    return { conversationId: about.conversationId, state: 'failed' as const, failure: code, detail };
  }

  function failing(conversationId: string | undefined) {
    return (error: unknown) =>
      error instanceof ExchangeFailure ? fail(error, { conversationId }) : Promise.reject(error);
  }

  async function conclude({ conversationId, contextId, messageKey: answers }: Asked, progress: Progress) {
    if (progress.state === 'ended') {
      return fail(new ExchangeFailure(progress.code, progress.detail), { conversationId, answers });
    }
    if (!('reply' in progress)) return { conversationId, state: progress.state };
    const { reply, state, taskId } = progress;
    const messageKey = messageKeyOf(peer, reply.messageId);
    const needsInput = state === 'needs_input' || undefined;
    const data = { ...reply, peer, callId, conversationId, contextId, taskId, messageKey, answers, needsInput };
    await record((by) => ({ type: 'agent.a2a_received', data: { ...data, ...by } }));
    return { conversationId, state, reply: shown({ ...reply, from: 'them' }) };
  }

  /** Waits for the task's end. A stop cancels the task; a shutdown, or a person's approval there, only ends the wait. */
  async function follow(link: Link, asked: Asked, known?: Progress): Promise<Progress> {
    const sent = { ...asked, taskId: asked.taskId ?? '' };
    const until = Date.now() + waitMs;
    let progress = known ?? (await link.look(sent));
    for (let pause = FIRST_POLL_MS; progress.state === 'working'; pause = Math.min(pause * 1.5, LAST_POLL_MS)) {
      if (Date.now() >= until || step.interrupted.aborted) break;
      await sleep(pause, undefined, { signal: context.signal });
      const isStopped = await read(({ turn, closing }) => closing !== null || turn?.stopping === true);
      if (isStopped) await link.cancel(sent).catch(() => {});
      progress = await link.look(sent);
      if (isStopped) break;
    }
    return progress;
  }

  async function history(id: string): Promise<{ events: ExchangeEvent[]; contextId: string }> {
    const events = await eventsOfConversation(scope, id);
    const [first] = messagesIn(events);
    if (first?.data.peer !== peer) throw new Error(`There is no conversation ${id} with this agent.`);
    return { events, contextId: first.data.contextId };
  }

  async function send(args: { text: string; data?: Content['payload']; intent: Content['intent'] }, to: Thread) {
    const messageId = `msg_${digestOf([context.idempotencyKey, to.contextId]).slice(0, 32)}`;
    const messageKey = messageKeyOf(peer, messageId);
    const link = await connect();
    const earlier = again ? await findMessage(scope, 'agent.a2a_sent', messageKey) : undefined;
    if (earlier) return { link, asked: earlier.data };
    const citations = await read((session) =>
      citationsOf(session, callOf(session, callId).justification?.evidence ?? []),
    );
    const said = await screen({ intent: args.intent, text: args.text, payload: args.data, citations });
    const progress = await link.send({ ...said, ...to, messageId }, again);
    const { contextId, taskId } = progress;
    const ids = { conversationId: conversationIdOf(peer, contextId), contextId, taskId, messageId, messageKey };
    const asked = { ...contentOf(said), ...ids, peer, callId };
    await record((by) => ({ type: 'agent.a2a_sent', data: { ...asked, ...by } }));
    return { link, asked, progress };
  }

  return {
    /** Where the next message of a conversation goes. It continues a task that has asked for more. */
    async thread(id: string): Promise<Thread & { contextId: string }> {
      const { events, contextId } = await history(id);
      const last = messagesIn(events).at(-1);
      const isAsking = last?.type === 'agent.a2a_received' && last.data.needsInput;
      return { contextId, taskId: isAsking ? last.data.taskId : undefined };
    },

    ask(args: Parameters<typeof send>[0], to: Thread) {
      return send(args, to).then(
        ({ link, asked, progress }) =>
          follow(link, asked, progress).then((last) => conclude(asked, last), failing(asked.conversationId)),
        failing(to.contextId && conversationIdOf(peer, to.contextId)),
      );
    },

    /** Fetches the replies that have come since, and gives the conversation. */
    async catchUp(id: string) {
      const { events } = await history(id);
      const answered = new Set(events.map(({ data }) => data.answers));
      const open = messagesIn(events).flatMap(({ type, data }) =>
        type === 'agent.a2a_sent' && data.taskId && !answered.has(data.messageKey) ? data : [],
      );
      let link: Promise<Link> | undefined;
      const awaited = [];
      for (const asked of open.slice(-A2A_LIMITS.messagesShown)) {
        link ??= connect();
        const looked = link.then((each) => each.look({ ...asked, taskId: asked.taskId ?? '' }));
        const outcome = await looked.then((progress) => conclude(asked, progress), failing(id));
        if (!('reply' in outcome)) awaited.push({ ...outcome, conversationId: undefined });
      }
      const messages = messagesIn(await eventsOfConversation(scope, id)).slice(-A2A_LIMITS.messagesShown);
      return { conversationId: id, messages: messages.map((each) => shown(remarkOf(each))), unanswered: awaited };
    },
  };
}

/** With no `contextId`, the receiver begins a conversation. */
export interface Thread {
  contextId?: string;
  taskId?: string;
}
