// A call on one of the lines, from its first audio to its end.

import { type Opener, openSession } from '../../../activities/open-session.ts';
import type { Services } from '../../../activities/step.ts';
import { type Draft, HARNESS_ACTOR } from '../../../core/events/index.ts';
import { errorFields } from '../../../core/logger.ts';
import { must } from '../../../core/session/state.ts';
import { identityOn, lookUp, type PhoneLine } from '../phone-lines.ts';
import { unverifiedSubject } from '../schema.ts';
import { returnTry, takeTry } from '../store.ts';
import { type HeldCall, holdCall } from './call.ts';
import { speechFor } from './models.ts';
import { type CallerCheck, createKeypad, screenCaller, type Verdict } from './screening.ts';
import { disclosureFor } from './settings.ts';

/** From one number, over all its calls. */
const WRONG_PINS_AN_HOUR = 6;

export interface PhoneCall {
  line: PhoneLine;
  callId: string;
  phone: string;
}

export const callKey = (callId: string) => `call:${callId}`;

async function checkFor({ store }: Services, { line, phone: from }: PhoneCall): Promise<CallerCheck | undefined> {
  const verification = must(line.voice, 'caller verification');
  if ('callback' in verification) {
    const calledBack = await lookUp(verification.callback, line, { from });
    return calledBack ? { calledBack } : undefined;
  }
  const [scope, tried] = [store.scope(line.profile.tenant), ['pin', from]];
  return {
    async pin(pin) {
      if (!(await takeTry(scope, tried, WRONG_PINS_AN_HOUR))) return 'locked_out';
      const subject = await lookUp(verification.pin, line, { from, pin });
      if (subject) await returnTry(scope, tried);
      return subject;
    },
  };
}

/** A subject is fixed when a session opens, so it opens once the caller has been admitted or refused. */
export async function takePhoneCall(
  services: Services & Opener,
  call: PhoneCall,
  held: HeldCall,
  hangUp: () => unknown,
) {
  const { line, callId, phone } = call;
  const { wire, settings, over } = held;
  const { synthesize } = speechFor(services, settings, line.profile, wire.rate);
  const keypad = createKeypad(wire, synthesize, settings.keyTimeout, over.signal);
  const via = line.voice && 'callback' in line.voice ? 'callback' : 'inbound';
  const facts: Draft[] = [{ type: 'agent.voice_call_started', data: { via } }];

  async function screen(): Promise<Verdict> {
    const [check, disclosure] = [await checkFor(services, call), disclosureFor(settings, phone)];
    if (!check) return { refusal: 'not_verified' };
    return screenCaller(keypad, settings, { disclosure, check }, (fact) => facts.push(fact));
  }
  const verdict = await screen().catch((error): Verdict => {
    if (over.signal.reason === 'hung_up') return { refusal: 'hung_up' };
    if (!over.signal.aborted) services.logger.warn(errorFields(error), 'Could not admit a caller');
    return { refusal: 'failed' };
  });

  if ('refusal' in verdict) {
    facts.push(
      { type: 'agent.voice_refused', data: { reason: verdict.refusal } },
      { type: 'agent.session.close_requested', data: { actor: HARNESS_ACTOR, reason: 'requested' } },
    );
  }
  const subject = 'subject' in verdict ? verdict.subject : unverifiedSubject(phone);
  const identity = identityOn(services, line, 'voice', { phone, subject });
  const { session } = await openSession(services, line.profile.tenant, identity, callKey(callId), () => facts);
  // The goodbye cannot be said if speech is what failed, or if they have gone.
  if ('refusal' in verdict) return keypad.say(settings.prompts.refused).catch(() => {});
  keypad.putAway();
  await holdCall(services, session, held, hangUp);
}
