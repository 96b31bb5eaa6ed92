import { expect } from 'vitest';
import { type Client, paginate, type SessionEvent } from '../../client/index.ts';
import { RULEBOOK } from '../../workers/features.ts';

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function eventsOf(client: Client, id: string): Promise<SessionEvent[]> {
  return collect(paginate((cursor) => client.sessions.events(id, { cursor, limit: 1000 })));
}

/** What must hold of any session: its events fit their schemas, its close wrote its document, and it replays. */
export async function auditAll(auditor: Client, except = new Set<string>()): Promise<void> {
  for await (const { id, erased } of paginate((cursor) => auditor.sessions.list({ cursor }))) {
    if (except.has(id)) continue;
    const events = await eventsOf(auditor, id);
    const closedAt = events.findIndex(({ type }) => type === 'agent.session.closed');
    if (closedAt >= 0) expect(events[closedAt - 1].type, id).toBe('doc.projection_generated');
    for (const { seq, type, data } of events.filter((event) => !event.erased)) {
      expect(RULEBOOK.events[type].schema.strict().safeParse(data).error, `${id} ${seq} ${type}`).toBeUndefined();
    }
    const { verdict, diff } = await auditor.sessions.replay(id);
    expect({ verdict, diff }, id).toMatchObject(
      erased ? { diff: [{ cause: 'erasure' }] } : { verdict: 'identical', diff: [] },
    );
  }
}
