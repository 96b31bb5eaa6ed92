import { setTimeout as sleep } from 'node:timers/promises';
import type { ChangeFrame } from '../../resources/overviews.ts';
import { changesTo, EVERY_SESSION } from '../../store/changes.ts';
import type { Store } from '../../store/index.ts';
import { ownSessions } from '../../store/overviews/sessions.ts';
import type { KeepAlive } from '../stream.ts';

/** Each open stream makes at most one query in this interval, however busy the sessions are. */
const GATHER_MS = 200;
const MAX_NAMED = 1000;

/** Names the tenant's sessions as they change, whichever process changed them. */
export async function* followTenant(
  store: Store,
  tenant: string,
  signal: AbortSignal,
): AsyncGenerator<ChangeFrame | KeepAlive> {
  const changed = new Set<string>();
  const unwatch = store.changes.watch(EVERY_SESSION, (_, id) => id && changed.size <= MAX_NAMED && changed.add(id));
  let gaps: number | undefined;
  try {
    for await (const suspect of changesTo(store.changes, EVERY_SESSION, signal)) {
      const ids = [...changed];
      changed.clear();
      const all = gaps !== store.changes.gaps() || ids.length > MAX_NAMED;
      gaps = store.changes.gaps();
      const own = all || ids.length === 0 ? [] : await ownSessions(store.scope(tenant), ids);
      const queue = all || own.some(({ reviewed }) => reviewed);
      // A session that has timed out names the one that follows it, and gets no event when that one opens.
      const sessions = own.flatMap(({ id, follows }) => (follows ? [id, follows] : id));
      if (all || own.length > 0) yield { type: 'changed', all, sessions, queue };
      else if (suspect) yield { type: 'keep-alive' };
      await sleep(GATHER_MS, undefined, { ref: false });
    }
  } finally {
    unwatch();
  }
}
