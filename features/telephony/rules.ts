import { EGRESS_KEY } from '../../core/session/ledger.ts';
import type { FeatureRules } from '../../core/session/rulebook.ts';
import { BridleError } from '../../values/errors.ts';
import { TELEPHONY_EVENTS } from './events.ts';
import { phoneOf, telephonyFolds } from './fold.ts';
import { WORDING } from './wording.ts';

export const rules: FeatureRules = {
  events: TELEPHONY_EVENTS,
  folds: telephonyFolds,
  wording: WORDING,

  admit(session, { type }) {
    const voice = type === 'agent.message_received' && phoneOf(session).voice;
    if (!voice || (voice.disclosed && voice.consented && voice.verified && !voice.refusal)) return;
    throw new BridleError('forbidden', 'A call needs its disclosure, consent to its recording, and a verified caller');
  },

  /** A text counts against the tenant's caps on egress. */
  ledgerEntries: ({ ref }, { type, data, at }) =>
    type === 'agent.sms_sending' ? [{ key: EGRESS_KEY, id: `sms_${ref.id}_${data.of}`, at, amounts: {} }] : [],
};
