import type { Recording } from '../../audit/recording.ts';
import { chainHash, commitmentTo, genesisHash, statementToSign } from '../../core/events/chain.ts';
import type { RecordedEvent } from '../../core/events/recorded.ts';
import { eventOf } from '../../core/events/recorded.ts';

/** A copy whose events are changed, and then hashed again. With `sign`, they are signed again too. */
export function rewritten<Record extends Pick<Recording, 'session' | 'events'>>(
  record: Record,
  change: (events: RecordedEvent[]) => void,
  sign?: (statement: string) => string,
): Record {
  const events = structuredClone(record.events);
  change(events);
  for (const [index, event] of events.entries()) {
    event.seq = index + 1;
    if (event.body) event.commitment = commitmentTo(event.salt, JSON.stringify(event.body));
    event.hash = chainHash(events[index - 1]?.hash ?? genesisHash(record.session), event);
    const statement = statementToSign(record.session, eventOf(event));
    if (sign) event.signature = statement ? sign(statement) : undefined;
  }
  return { ...record, events };
}
