import type { Escalation } from '../../client/index.ts';
import type { Remote } from '../program.ts';
import { type ReviewListOptions, reviewQuery } from '../review-query.ts';
import { paragraphs } from '../text.ts';
import { escalationView, howToHelp } from '../views/handover.ts';
import { listView } from '../views/list.ts';

const view = (escalations: Escalation[]) =>
  paragraphs(...escalations.flatMap((escalation) => [escalationView(escalation), howToHelp(escalation)]));

export async function list({ output, connection }: Remote, options: ReviewListOptions<Escalation>): Promise<void> {
  const query = reviewQuery(options);
  const page = await connection.as('operator').escalations.list(query);
  output.result(page, listView(page, `${query.status ?? ''} escalations`.trim(), view));
}

export async function takeOver({ output, connection }: Remote, id: string): Promise<void> {
  const escalation = await connection.as('operator').sessions.takeOver(id);
  output.result(escalation, view([escalation]));
}

export async function reply({ output, connection }: Remote, id: string, text: string): Promise<void> {
  output.result(await connection.as('operator').sessions.reply(id, { text }), `Replied in session ${id}.`);
}

export async function handBack({ output, connection }: Remote, id: string, body: { note?: string }): Promise<void> {
  output.result(await connection.as('operator').sessions.handBack(id, body), `The agent has session ${id} again.`);
}
