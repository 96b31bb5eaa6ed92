import type { EventData } from '../../core/events/index.ts';
import type { Folds } from '../../core/session/rulebook.ts';
import { slice } from '../../core/session/rulebook.ts';
import { must, type Session, turnOf } from '../../core/session/state.ts';
import type { Worded } from '../../core/wording/index.ts';
import type { CallLine, CallView } from './schema.ts';
import { say } from './wording.ts';

export interface SmsThread {
  /** When the newest of their messages was sent. */
  latestSentAt: string;
  /** By the `seq` of the event whose text it is. `due` is to be tried again. */
  outgoing: Map<number, { status: 'sending' | 'due' | 'settled'; attempts: number }>;
}

export interface VoiceCall {
  disclosed: boolean;
  consented: boolean;
  verified: boolean;
  refusal?: CallView['reason'];
  ending?: CallView['reason'];
  /** A line of the caller's has a `turnId`, and its text is that turn's input. */
  lines: (CallLine & { turnId?: string })[];
  recording?: EventData<'agent.voice_recorded'>;
}

/** A session has a thread once it has been texted, and a call once that has started. */
export const phoneOf = slice<{ sms?: SmsThread; voice?: VoiceCall }>('telephony', () => ({}));

function threadOf(session: Session): SmsThread {
  const phone = phoneOf(session);
  phone.sms ??= { latestSentAt: '', outgoing: new Map() };
  return phone.sms;
}

const callIn = (session: Session) => must(phoneOf(session).voice, 'call');

function settle(session: Session, of: number, status: 'due' | 'settled'): void {
  const { outgoing } = threadOf(session);
  outgoing.set(of, { status, attempts: outgoing.get(of)?.attempts ?? 0 });
}

function interruptionNote(words: Worded, { heard, cut }: EventData<'agent.voice_interrupted'>): string {
  const whole = heard ? say(words, 'heard', { text: JSON.stringify(heard) }) : say(words, 'heardNothing');
  const part = cut ? say(words, 'heardStart', { text: JSON.stringify(cut) }) : '';
  return say(words, 'interrupted', { whole, part });
}

export const telephonyFolds = {
  /** An input that was spoken is evidence with a place in the recording. */
  'agent.context_primed'(session, { data: { turnId } }) {
    const line = phoneOf(session).voice?.lines.findLast((each) => each.turnId === turnId);
    const input = line && session.evidence.get(turnOf(session).label ?? '');
    if (input) input.said = { startMs: line.startMs, endMs: line.endMs };
  },

  'agent.sms_received'(session, { data: { sentAt } }) {
    if (!phoneOf(session).sms) session.notes.push((words) => say(words, 'bySms'));
    const thread = threadOf(session);
    if (sentAt > thread.latestSentAt) thread.latestSentAt = sentAt;
  },
  'agent.sms_sending'(session, { data: { of } }) {
    const { outgoing } = threadOf(session);
    outgoing.set(of, { status: 'sending', attempts: (outgoing.get(of)?.attempts ?? 0) + 1 });
  },
  'agent.sms_sent': (session, { data }) => settle(session, data.of, 'settled'),
  'agent.sms_failed': (session, { data }) => settle(session, data.of, data.retry ? 'due' : 'settled'),

  'agent.voice_call_started'(session) {
    phoneOf(session).voice = { disclosed: false, consented: false, verified: false, lines: [] };
    session.notes.push((words) => say(words, 'byVoice'));
  },
  'agent.voice_disclosed'(session) {
    callIn(session).disclosed = true;
  },
  'agent.voice_consent_recorded'(session, { data }) {
    callIn(session).consented = data.granted;
  },
  'agent.voice_caller_checked'(session, { data }) {
    callIn(session).verified = data.ok;
  },
  'agent.voice_refused'(session, { data }) {
    callIn(session).refusal = data.reason;
  },
  'agent.voice_heard'(session, { data: { turnId, startMs, endMs } }) {
    callIn(session).lines.push({ speaker: 'caller', turnId, startMs, endMs, text: '' });
  },
  'agent.voice_spoke'(session, { data }) {
    callIn(session).lines.push(...data.lines);
  },
  'agent.voice_interrupted'(session, { data }) {
    if (data.turnId) session.notes.push(interruptionNote(session, data));
  },
  'agent.voice_call_ended'(session, { data }) {
    callIn(session).ending ??= data.reason;
  },
  'agent.voice_recorded'(session, { data }) {
    callIn(session).recording = data;
  },
} satisfies Partial<Folds>;
