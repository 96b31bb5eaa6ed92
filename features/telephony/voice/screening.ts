// What a phone call must pass before anyone listens to it. Only the keypad is read.
import type { Draft } from '../../../core/events/index.ts';
import type { Subject } from '../../../core/types/identity.ts';
import type { CallRefusal, Disclosure } from '../schema.ts';
import { createMouth } from './mouth.ts';
import type { VoiceSettings } from './settings.ts';
import type { Synthesize, Wire } from './wire.ts';

const PIN_TRIES = 3;
const LONGEST_PIN = 16;

/** A callback has found its customer already. */
export type CallerCheck = { calledBack: Subject } | { pin(pin: string): Promise<Subject | null | 'locked_out'> };

export type Verdict = { subject: Subject } | { refusal: CallRefusal };

/** Says prompts and reads keys. Each rejects once `signal` has aborted, or if a prompt cannot be spoken. */
export function createKeypad(wire: Wire, synthesize: Synthesize, keyTimeout: number, signal: AbortSignal) {
  const keys: string[] = [];
  let isSpeaking = false;
  let failure: unknown;
  let wake = () => {};
  const onKey = (digit: string) => {
    if (keys.length <= LONGEST_PIN) keys.push(digit);
    wake();
  };
  const fail = (error: unknown) => {
    failure = error;
    wake();
  };
  const onIdle = () => {
    isSpeaking = false;
    wake();
  };
  const mouth = createMouth({ wire, synthesize, clock: () => 0, onIdle, onFailure: fail });
  wire.events.on('key', onKey);
  signal.addEventListener('abort', () => fail(signal.reason));

  async function until(holds: () => boolean): Promise<void> {
    for (;;) {
      signal.throwIfAborted();
      if (failure) throw failure;
      if (holds()) return;
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  }

  async function speak(text: string, mayCut: boolean): Promise<void> {
    keys.length = 0;
    isSpeaking = true;
    mouth.say({ text, speaker: 'agent' });
    await until(() => !isSpeaking || (mayCut && keys.length > 0)).finally(mouth.silence);
  }

  return {
    /** Resolves once all of it has played. */
    say: (text: string) => speak(text, false),
    /** A key cuts it short. */
    ask: (text: string) => speak(text, true),
    /** Undefined if none is pressed in time. */
    async nextKey(): Promise<string | undefined> {
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = true;
        wake();
      }, keyTimeout);
      await until(() => isLate || keys.length > 0).finally(() => clearTimeout(timer));
      return keys.shift();
    },
    /** No later key is kept, and nor is a mark heeded. */
    putAway() {
      wire.events.removeAllListeners();
      keys.length = 0;
    },
  };
}

type Keypad = ReturnType<typeof createKeypad>;

async function readPin({ nextKey }: Keypad): Promise<string> {
  let pin = '';
  for (let key = await nextKey(); key !== undefined && key !== '#' && pin.length < LONGEST_PIN; key = await nextKey())
    pin += key;
  return pin;
}

/** `note` hears each step as it is passed or failed, so that a call which is cut short has its record too. */
export async function screenCaller(
  keypad: Keypad,
  { prompts }: VoiceSettings,
  { disclosure, check }: { disclosure: Disclosure | undefined; check: CallerCheck },
  note: (fact: Draft) => void,
): Promise<Verdict> {
  if (!disclosure) return { refusal: 'no_disclosure' };
  if ('calledBack' in check) await keypad.say(prompts.calledBack);
  await keypad.say(disclosure.text);
  note({ type: 'agent.voice_disclosed', data: disclosure });

  await keypad.ask(prompts.consent);
  const granted = (await keypad.nextKey()) === '1';
  note({ type: 'agent.voice_consent_recorded', data: { granted, by: 'keypad' } });
  if (!granted) return { refusal: 'no_consent' };

  if ('calledBack' in check) {
    note({ type: 'agent.voice_caller_checked', data: { method: 'callback', ok: true } });
    return { subject: check.calledBack };
  }
  for (let tries = 0; tries < PIN_TRIES; tries++) {
    await keypad.ask(tries === 0 ? prompts.pin : prompts.wrongPin);
    const pin = await readPin(keypad);
    const subject = pin === '' ? null : await check.pin(pin);
    if (subject === 'locked_out') return { refusal: subject };
    note({ type: 'agent.voice_caller_checked', data: { method: 'pin', ok: subject !== null } });
    if (subject) return { subject };
  }
  return { refusal: 'not_verified' };
}
