import { changesTo } from '../../store/changes.ts';
import type { Store } from '../../store/index.ts';
import { ifErased } from '../../store/journal.ts';
import type { Branch } from './branch.ts';
import type { Place } from './message-writer.ts';
import { messageWriter } from './message-writer.ts';
import type { Chunk } from './protocol.ts';

/** One assistant message, from `start` until the agent is no longer at work. */
export async function* streamMessage(
  store: Store,
  read: (atLeast?: number) => Promise<Branch>,
  start: Branch,
  place: Place,
  signal: AbortSignal,
): AsyncGenerator<Chunk> {
  const writer = messageWriter(place, start);
  yield* writer.open();
  let shown: Branch | undefined;
  while (!signal.aborted) {
    const { session } = shown ?? start;
    for await (const suspect of changesTo(store.changes, session.id, signal)) {
      const branch = await read(0).catch(ifErased(() => undefined));
      if (!branch || writer.isReplaced(branch)) return yield* writer.close(shown ?? start);
      if (branch !== shown) yield* writer.update(branch);
      shown = branch;
      if (branch.status !== 'working') return yield* writer.close(branch);
      if (branch.session.id !== session.id) break;
      if (branch.draftId) {
        const deltas = await store.deltas.read(session, branch.draftId, writer.text.position());
        yield* writer.text.extend(branch.draftId, deltas);
      }
      if (!suspect) continue;
      store.following.recheck(session, branch.seq);
      yield { type: 'keep-alive' };
    }
  }
}
