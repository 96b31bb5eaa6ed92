import type { EventData } from '../events/index.ts';
import { textOfSubject } from '../prompt/text.ts';
import type { Consequences } from '../session/rulebook.ts';
import { nextId, type Session } from '../session/state.ts';
import { languageOfScript, localize } from '../types/locales.ts';
import type { AudiencePolicy } from '../types/policy.ts';

/** Ends the turn and hands the session to a person. */
export function* escalate(
  session: Session,
  reason: EventData<'agent.escalated'>['reason'],
  detail: string,
): Consequences {
  if (session.escalation && session.escalation.status !== 'closed') return;
  yield { type: 'agent.escalated', data: { escalationId: nextId(session, 'escalation'), reason, detail } };
  yield* fallBack(session, 'handedOver');
}

/** Tells a customer, in the configured words, why no reply comes. The `failed` notice is sent at most once a turn. */
export function* fallBack(session: Session, kind: keyof NonNullable<AudiencePolicy['fallbacks']>): Consequences {
  const texts = session.manifest?.audience.fallbacks?.[kind];
  const { turn, identity } = session;
  if (!texts || !turn || (kind === 'failed' && (turn.fellBack || turn.reply))) return;
  const text = localize(texts, localesOf(session, textOfSubject(identity.subject, 'locale')));
  yield { type: 'agent.fallback_sent', data: { turnId: turn.id, kind, text } };
}

/** The locales to try: the subject's own, and then the language of their last message that has words in it. */
function localesOf({ turns }: Session, own: string | undefined): string[] {
  const last = [...turns.values()].findLast(
    ({ input, outcomeOf, isEvent }) => !outcomeOf && !isEvent && /\p{L}{2}(?!\w*\d)/u.test(input.slice(0, 200)),
  );
  return [own, last && languageOfScript(last.input)].filter((locale) => locale !== undefined);
}
