import type { Remote } from '../../../cli/program.ts';
import { count } from '../../../cli/views/layout.ts';
import type { Json } from '../../../values/json.ts';

interface Options {
  key?: string;
  payload?: { value: Json };
  session?: string;
  subject?: string;
  id?: string;
}

export async function raise({ output, connection }: Remote, name: string, options: Options): Promise<void> {
  const { key, payload, session, subject: subjectId, id: idempotencyKey } = options;
  const { events, sessions } = connection.as('operator');
  const event = { name, key, payload: payload?.value };
  const raised = session
    ? await sessions.raiseEvent(session, event, { idempotencyKey })
    : await events.raise({ ...event, subjectId }, { idempotencyKey });
  const reached = raised.sessionIds.length;
  const none = session
    ? 'The session already had it.'
    : 'No session took it. It is kept for one that is about to wait.';
  output.result(raised, reached > 0 ? `Raised ${name} for ${count(reached, 'session')}.` : `Raised ${name}. ${none}`);
}
