import { type ConversationItem, paginate, type SessionEvent } from '../../client/index.ts';
import type { Control, SessionQuery } from '../../resources/requests.ts';
import { courseOf } from '../course.ts';
import type { Remote } from '../program.ts';
import { paragraphs } from '../text.ts';
import { conversationView } from '../views/conversation.ts';
import { listView } from '../views/list.ts';
import { checksView, replyView, turnEndView } from '../views/reply.ts';
import { eventView, sessionTable, sessionView } from '../views/session.ts';
import { statusView } from '../views/status.ts';
import { waitsOf, waitsView } from '../waits.ts';

type ListOptions = Omit<SessionQuery, 'subjectId'> & { subject?: string };

export async function list({ output, connection }: Remote, { subject, ...query }: ListOptions): Promise<void> {
  const page = await connection.as('operator').sessions.list({ ...query, subjectId: subject });
  output.result(page, listView(page, 'sessions', sessionTable));
}

export async function show({ output, connection }: Remote, id: string): Promise<void> {
  const client = connection.as('operator');
  const session = await client.sessions.get(id);
  output.result(
    session,
    paragraphs(
      sessionView(session),
      await courseOf(client, session),
      session.reply && replyView(session.reply),
      session.reply && checksView(session.reply),
      session.turn && turnEndView(session.turn),
      waitsView(session, await waitsOf(client, session)),
    ),
  );
}

export async function messages({ output, connection }: Remote, id: string): Promise<void> {
  const { sessions } = connection.as('operator');
  const items: ConversationItem[] = [];
  for await (const item of paginate((cursor) => sessions.messages(id, { cursor, limit: 1000 }))) items.push(item);
  output.result({ items, next: null }, conversationView(items) || 'No messages.');
}

export async function events({ output, connection }: Remote, id: string, options: { follow?: true }): Promise<void> {
  const { sessions } = connection.as('auditor');
  if (options.follow) {
    for await (const frame of sessions.stream(id)) if ('seq' in frame) output.result(frame, eventView(frame));
    return;
  }
  const items: SessionEvent[] = [];
  for await (const event of paginate((cursor) => sessions.events(id, { cursor, limit: 1000 }))) items.push(event);
  output.result(
    { items, next: null },
    items.map((event, index) => [index > 0 && '\n', eventView(event)]),
  );
}

export function control(action: Control) {
  return async ({ output, connection }: Remote, id: string): Promise<void> => {
    const session = await connection.as('operator').sessions[action](id);
    output.result(session, [`Asked session ${id} to ${action}. It is `, statusView(session.status), '.']);
  };
}
