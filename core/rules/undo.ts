import type { EventData } from '../events/index.ts';
import type { Consequences } from '../session/rulebook.ts';
import { callOf, nextId, type Session } from '../session/state.ts';

/** No model hears that an undo has failed, so it waits in the queue until a person tries again or gives it up. */
export function* queueFailedUndo(session: Session, returned: EventData<'agent.tool_returned'>): Consequences {
  const { callId, tool, ok, source, text: detail } = returned;
  if (ok || source === 'person' || !callOf(session, callId).undo?.review) return;
  yield {
    type: 'agent.tool_dead_lettered',
    data: { callId, tool, deadLetterId: nextId(session, 'letter'), reason: 'permanent_failure', detail },
  };
}
