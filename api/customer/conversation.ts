// A customer's conversation: the session that their token names, and those that follow it after idle timeouts.

import { leadsOn } from '../../core/types/codes.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import type { Page } from '../../core/types/resources.ts';
import type { CustomerFrame, CustomerMessage } from '../../resources/customer.ts';
import { customerMessageOf, customerView, linesForCustomer } from '../../resources/customer-views.ts';
import { changesTo } from '../../store/changes.ts';
import { toPage } from '../../store/database.ts';
import type { Store } from '../../store/index.ts';
import { ifErased, LATEST } from '../../store/journal.ts';
import { sessionWithRequestKey } from '../../store/listings.ts';
import { successorKey } from '../sessions.ts';
import type { KeepAlive } from '../stream.ts';

/** One of the sessions, and how many messages came before it. */
interface Link {
  session: SessionRef;
  before: number;
}

/** Up to `limit` of this session's messages past `after`, its state, and the session that follows it if one does. */
async function read(store: Store, { session, before }: Link, { after = 0, limit = 0, atLeast = LATEST } = {}) {
  const { total, isFollowed, ...seen } = await store.journal.withSession(session, atLeast, (state) => {
    const lines = linesForCustomer(state);
    const start = Math.max(after - before, 0);
    const shown = lines.slice(start, start + limit);
    return {
      messages: shown.map((line, index) => customerMessageOf(line, before + start + index + 1)),
      view: customerView(state),
      seq: state.seq,
      total: before + lines.length,
      isFollowed: leadsOn(state.closing),
    };
  });
  const id = isFollowed && (await sessionWithRequestKey(store.scope(session.tenant), successorKey(session)));
  const next: Link | null = id ? { session: { tenant: session.tenant, id }, before: total } : null;
  return { ...seen, next };
}

export async function listMessages(
  store: Store,
  first: SessionRef,
  after: number,
  limit: number,
): Promise<Page<CustomerMessage>> {
  let found: CustomerMessage[] = [];
  for (let link: Link | null = { session: first, before: 0 }; link && found.length <= limit; ) {
    const { messages, next } = await read(store, link, { after, limit: limit + 1 });
    found = found.concat(messages);
    link = next;
  }
  return toPage(
    found,
    limit,
    ({ seq }) => String(seq),
    (message) => message,
  );
}

const ERASED: Awaited<ReturnType<typeof read>> = {
  messages: [],
  view: { status: 'closed', confirmations: [], inputs: [] },
  seq: 0,
  next: null,
};

/** The messages past `after`, then the state, and then each change, until the conversation is closed for good. */
export async function* followConversation(
  store: Store,
  first: SessionRef,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<CustomerFrame | KeepAlive> {
  let cursor = after;
  let shownView = '';
  for (let link: Link = { session: first, before: 0 }; !signal.aborted; ) {
    let fresh = true;
    for await (const suspect of changesTo(store.changes, link.session.id, signal)) {
      const wanted = { after: cursor, limit: Number.POSITIVE_INFINITY, atLeast: fresh ? LATEST : 0 };
      const { messages, view, seq, next } = await read(store, link, wanted).catch(ifErased(() => ERASED));
      fresh = false;
      for (const message of messages) yield { type: 'message', ...message };
      cursor = messages.at(-1)?.seq ?? cursor;
      if (next) {
        link = next;
        break;
      }
      if (JSON.stringify(view) !== shownView) yield { type: 'session', ...view };
      shownView = JSON.stringify(view);
      if (view.status === 'closed') return;
      if (!suspect) continue;
      store.following.recheck(link.session, seq);
      yield { type: 'keep-alive' };
    }
  }
}
