import type { Identity } from '../../activities/open-session.ts';
import type { Services } from '../../activities/step.ts';
import { SUBJECT_ACTOR } from '../../core/events/index.ts';
import { type Profile, type Subject, subject } from '../../core/types/identity.ts';
import { BridleError } from '../../values/errors.ts';
import { describeIssues } from '../../values/json.ts';
import { withinTime } from '../../values/time.ts';
import type { Identify } from './options.ts';
import type { SmsKeyword } from './schema.ts';
import type { Telnyx } from './telnyx/client.ts';

export type CallerVerification = { pin: Identify<{ pin: string }> } | { callback: Identify; connectionId: string };

/** One of the installation's phone numbers. */
export interface PhoneLine {
  number: string;
  profile: Profile;
  telnyx: Telnyx;
  sms?: Record<SmsKeyword, string> & { identify?: Identify };
  voice?: CallerVerification;
}

const LOOK_UP_TIMEOUT_MS = 10_000;

/** What the look-up throws is dropped, as it could quote a PIN. */
export async function lookUp<Extra extends object>(
  identify: Identify<Extra>,
  line: PhoneLine,
  caller: { from: string } & Extra,
) {
  const asked = { ...caller, to: line.number, tenant: line.profile.tenant };
  const found = await withinTime(LOOK_UP_TIMEOUT_MS, () => identify(asked)).catch(() => {
    throw new BridleError('unavailable', `The look-up of callers to ${line.number} failed, or took too long`);
  });
  const { data, error } = subject.nullable().safeParse(found || null);
  if (error) throw new BridleError('invalid_config', `The look-up gave no subject: ${describeIssues(error.issues)}`);
  return data;
}

/** Of a customer's session on that line. No request can set a `routeId`, so it shows that a session came by phone. */
export function identityOn(
  { agents }: Pick<Services, 'agents'>,
  { number, profile }: PhoneLine,
  entryChannel: 'sms' | 'voice',
  { phone, subject, previousSessionId = null }: { phone: string; subject: Subject; previousSessionId?: string | null },
): Identity {
  const { tenant: _, ...role } = profile;
  return {
    ...role,
    actor: SUBJECT_ACTOR,
    routeId: `${entryChannel}/${number}`,
    entryChannel,
    dataPlanes: agents(profile).dataPlanes,
    parentSessionId: null,
    previousSessionId,
    subject,
    metadata: { phone },
    correlationId: null,
  };
}
