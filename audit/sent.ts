import { fold } from '../core/fold/index.ts';
import { requestOf } from '../core/prompt/model-request.ts';
import { newSession } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import { forModel, originOf } from '../core/types/transcript.ts';
import type { SentRequest } from '../resources/sent-request.ts';
import { readEvents } from '../store/event-log.ts';
import type { Store } from '../store/index.ts';
import { BridleError } from '../values/errors.ts';

/** What the attempt whose `agent.model_requested` has this `seq` sent, rebuilt from the record. */
export async function sentRequest(store: Store, ref: SessionRef, seq: number): Promise<SentRequest> {
  const events = (await readEvents(store.scope(ref.tenant), ref.id, 0, seq)).map(({ event }) => event);
  const [first, last] = [events[0], events[seq - 1]];
  if (first?.type !== 'agent.session.requested') throw new BridleError('not_found', `There is no session ${ref.id}`);
  if (last?.type !== 'agent.model_requested') {
    throw new BridleError('not_found', `Event ${seq} of this session is not an agent.model_requested`);
  }
  const lost = events.find(({ erased }) => erased);
  if (lost) throw new BridleError('erased', `The request cannot be shown, as event ${lost.seq} no longer has its body`);
  const manifests = await store.manifests.namedIn(ref.tenant, events);
  const session = newSession(store.rulebook, ref, first.data, first.at);
  for (const event of events) fold(session, event, manifests);

  const { provider, model, tier, bypass = null } = last.data;
  const exact = !session.unfitRequests.has(seq);
  const { system, tools, messages } = exact ? requestOf(session, last.data) : { system: '', tools: [], messages: [] };
  const shown = messages.map((message) => forModel(message, originOf(last.data)));
  return {
    seq,
    at: last.at,
    provider,
    model,
    tier,
    masked: !bypass,
    bypass,
    exact,
    mustCall: last.data.mustCall ?? false,
    body: last.data.relayed && session.turn?.driver.loop?.relayedBody(session, last.data.relayed),
    system,
    tools: [...tools],
    messages: shown,
  };
}
