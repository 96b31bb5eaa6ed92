// Conversations between agents. Nothing of them is copied, so erasing an event's body erases it here too.

import type { Draft } from '../../core/events/index.ts';
import type { Page } from '../../core/types/resources.ts';
import { type TenantScope, toPage } from '../../store/database.ts';
import { A2A_LIMITS, type Conversation, type ConversationSummary } from './schema.ts';
import { contentOf } from './tasks.ts';

type MessageType = 'agent.a2a_sent' | 'agent.a2a_received';
type Place = { sessionId: string; seq: number; at: string; erased: boolean };
export type MessageEvent = Draft<MessageType> & Place;
export type ExchangeEvent = MessageEvent | (Draft<'agent.a2a_failed'> & Place);

const IS_MESSAGE = "type in ('agent.a2a_sent', 'agent.a2a_received')";

async function select<Event>(scope: TenantScope, where: string, params: unknown[], limit: number): Promise<Event[]> {
  type Row = { session_id: string; seq: number; at: Date; type: string; codes: object; content: string | null };
  const rows = await scope.query<Row>(
    `select session_id, seq, at, type, codes, (
       select content from bridle.operational_memory where tenant = $1 and kind = 'body' and id = session_id || '/' || seq
     ) from bridle.events where tenant = $1 and ${where} order by at desc, session_id desc, seq desc limit ${limit}`,
    params,
  );
  return rows.reverse().map(({ session_id: sessionId, seq, at, type, codes, content }) => {
    const data = { ...codes, ...JSON.parse(content ?? '{}') };
    return { sessionId, seq, at: at.toISOString(), type, data, erased: content === null } as Event;
  });
}

/** The latest events of a conversation, oldest first. */
export function eventsOfConversation(scope: TenantScope, id: string): Promise<ExchangeEvent[]> {
  const where = `type in ('agent.a2a_sent', 'agent.a2a_received', 'agent.a2a_failed') and codes->>'conversationId' = $2`;
  return select(scope, where, [id], A2A_LIMITS.messagesInDocument);
}

export async function findMessage(scope: TenantScope, type: MessageType, key: string) {
  const where = `${IS_MESSAGE} and codes->>'messageKey' = $2 and type = $3`;
  return (await select<MessageEvent>(scope, where, [key, type], 1)).at(0);
}

/** The ids of the latest tasks that a peer has asked for. */
export async function tasksAskedBy(scope: TenantScope, peer: string, conversationId?: string): Promise<string[]> {
  const rows = await scope.query<{ id: string }>(
    `select codes->>'turnId' as id from bridle.events
     where tenant = $1 and type = 'agent.a2a_received' and codes->>'peer' = $2 and codes->>'turnId' is not null
       and ($3::text is null or codes->>'conversationId' = $3)
     order by at desc limit ${A2A_LIMITS.listedTasks}`,
    [peer, conversationId ?? null],
  );
  return rows.map(({ id }) => id);
}

/** Two sessions that fetch one reply at once may both record it. */
export function messagesIn(events: ExchangeEvent[]): MessageEvent[] {
  const messages = events.flatMap((event) => (event.type === 'agent.a2a_failed' || event.erased ? [] : event));
  return [...new Map(messages.map((each) => [`${each.type} ${each.data.messageKey}`, each])).values()];
}

export function remarkOf({ type, data }: MessageEvent) {
  return type === 'agent.a2a_sent'
    ? { from: 'us' as const, ...contentOf(data) }
    : { from: 'them' as const, signing: data.signing, ...contentOf(data) };
}

export async function readConversation(scope: TenantScope, id: string): Promise<Conversation | undefined> {
  const events = await eventsOfConversation(scope, id);
  const last = events.at(-1);
  if (!last) return undefined;
  const messages = messagesIn(events);
  const placeOf = ({ sessionId, seq, at }: Place) => ({ sessionId, seq, at });
  return {
    id,
    peer: last.data.peer,
    contextId: messages[0]?.data.contextId ?? null,
    updatedAt: last.at,
    messages: messages.map((each) => {
      return { ...remarkOf(each), ...placeOf(each), messageId: each.data.messageId, agent: each.data.agent };
    }),
    failures: events.flatMap((each) =>
      each.type === 'agent.a2a_failed'
        ? { ...placeOf(each), code: each.data.code, detail: each.data.detail ?? '' }
        : [],
    ),
    truncated: events.length === A2A_LIMITS.messagesInDocument,
  };
}

/** The latest change first. */
export async function listConversations(
  scope: TenantScope,
  { peer, limit, cursor }: { peer?: string; limit: number; cursor?: string },
): Promise<Page<ConversationSummary>> {
  const rows = await scope.query<{ id: string; peer: string; messages: number; at: Date; cursor: string }>(
    `select * from (
       select codes->>'conversationId' as id, min(codes->>'peer') as peer, count(*)::integer as messages, max(at) as at,
         (extract(epoch from max(at)) * 1000)::bigint || (codes->>'conversationId') collate "C" as cursor
       from bridle.events where tenant = $1 and ${IS_MESSAGE} and ($2::text is null or codes->>'peer' = $2)
       group by codes->>'conversationId'
     ) each where $3::text is null or cursor < $3 order by cursor desc limit $4`,
    [peer ?? null, cursor ?? null, limit + 1],
  );
  return toPage(
    rows,
    limit,
    (row) => row.cursor,
    ({ id, peer, messages, at }) => ({ id, peer, messages, updatedAt: at.toISOString() }),
  );
}
