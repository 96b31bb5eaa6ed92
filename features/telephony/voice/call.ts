// An admitted call, joined to its session.

import type { Services } from '../../../activities/step.ts';
import { type Draft, FROM_API } from '../../../core/events/index.ts';
import { errorFields } from '../../../core/logger.ts';
import { profileOf, type Session, turnIdOf } from '../../../core/session/state.ts';
import type { SessionRef } from '../../../core/types/identity.ts';
import { putArtifact } from '../../../store/artifacts.ts';
import type { Store } from '../../../store/index.ts';
import { LATEST } from '../../../store/journal.ts';
import { BridleError } from '../../../values/errors.ts';
import { phoneOf } from '../fold.ts';
import type { CallEnding } from '../schema.ts';
import { callViewOf, captionsOf } from '../views.ts';
import { type CallPort, converse } from './conversation.ts';
import { speechFor } from './models.ts';
import { createRecording, type Recording } from './recording.ts';
import { repliesOf } from './replies.ts';
import type { VoiceSettings } from './settings.ts';
import type { Wire } from './wire.ts';

/** The session may be closed, or its subject erased, in the middle of the call. */
function unlessEnded(error: unknown): void {
  if (!(error instanceof BridleError && ['erased', 'session_closed'].includes(error.code))) throw error;
}

function commit(
  { journal }: Store,
  ref: SessionRef,
  factsOf: (session: Session) => Draft[],
  atLeast = 0,
): Promise<void> {
  return journal
    .withSession(ref, atLeast, async (session, append) => {
      const facts = factsOf(session);
      if (facts.length > 0) await append(FROM_API, facts);
    })
    .catch(unlessEnded);
}

/** The session stays open, so that a proposal which waits for a reviewer outlasts the call. */
export function endCall(store: Store, ref: SessionRef, reason: CallEnding): Promise<void> {
  const fact = { type: 'agent.voice_call_ended', data: { reason } } as const;
  const isOver = ({ voice }: ReturnType<typeof phoneOf>) => voice?.ending ?? voice?.refusal;
  return commit(store, ref, (session) => (isOver(phoneOf(session)) ? [] : [fact]), LATEST);
}

function recordsOf(store: Store, ref: SessionRef): Pick<CallPort, 'heard' | 'spoke' | 'interrupted'> {
  return {
    heard: ({ text, ...said }) =>
      commit(store, ref, ({ turns, identity: { actor }, closing }) => {
        const turnId = turnIdOf(ref, turns.size + 1);
        const message = { type: 'agent.message_received', data: { turnId, actor, text, modality: 'voice' } } as const;
        return closing ? [] : [{ type: 'agent.voice_heard', data: { turnId, ...said } }, message];
      }),
    spoke: (lines) => commit(store, ref, () => [{ type: 'agent.voice_spoke', data: { lines } }]),
    interrupted: (data, turnIds) =>
      commit(store, ref, ({ turn, identity: { actor } }) => {
        const isWriting = turn && !turn.reply && turnIds.includes(turn.id);
        const stop = { type: 'agent.session.stop_requested', data: { actor } } as const;
        return [{ type: 'agent.voice_interrupted', data }, ...(isWriting ? [stop] : [])];
      }),
  };
}

async function keep(store: Store, ref: SessionRef, subjectId: string | undefined, recording: Recording): Promise<void> {
  const [scope, holder] = [store.scope(ref.tenant), { id: ref.id, subjectId }];
  const view = await store.journal.withSession(ref, 0, callViewOf);
  const { hash: audio } = await putArtifact(scope, holder, { ...recording.toWav(), mediaType: 'audio/wav' });
  const content = Buffer.from(captionsOf(view, audio));
  const { hash: transcript } = await putArtifact(scope, holder, { content, mediaType: 'text/vtt' });
  await commit(store, ref, () => [{ type: 'agent.voice_recorded', data: { audio, transcript } }]);
}

export interface HeldCall {
  wire: Wire;
  settings: VoiceSettings;
  /** Its reason is a `CallEnding`. */
  over: AbortController;
}

/** Resolves when the call is over and its recording is stored. `hangUp` does not wait for the recording. */
export async function holdCall(
  services: Services,
  ref: SessionRef,
  { wire, settings, over }: HeldCall,
  hangUp: () => unknown,
) {
  const { store, logger } = services;
  const who = await store.journal.withSession(ref, 0, (session) => ({
    ...profileOf(session),
    subjectId: session.identity.subject?.id,
  }));
  const port: CallPort = {
    ...speechFor(services, settings, who, wire.rate),
    ...recordsOf(store, ref),
    replies: (signal) => repliesOf(services, ref, settings.prompts, signal),
    warn: (error) => logger.warn({ session: ref.id, ...errorFields(error) }, 'A step of a call failed'),
  };
  const recording = createRecording(wire.rate, settings.maxDuration);
  await endCall(store, ref, await converse(wire, port, recording, settings, over));
  await Promise.all([hangUp(), keep(store, ref, who.subjectId, recording).catch(unlessEnded)]);
}
