import type { Session } from '../../core/session/state.ts';
import { BridleError } from '../../values/errors.ts';
import { phoneOf } from './fold.ts';
import type { CallView } from './schema.ts';

export function callViewOf(session: Session): CallView {
  const { ref, turns } = session;
  const { voice } = phoneOf(session);
  if (!voice) throw new BridleError('not_found', `Session ${ref.id} is not a call`);
  const transcript = voice.lines
    .map(({ turnId = '', ...line }) => {
      const turn = turns.get(turnId);
      return { ...line, text: turn?.input ?? line.text, label: turn?.label ?? undefined };
    })
    .sort((one, other) => one.startMs - other.startMs);
  return {
    sessionId: ref.id,
    status: voice.refusal ? 'refused' : voice.ending ? 'ended' : 'live',
    reason: voice.refusal ?? voice.ending ?? null,
    transcript,
    recording: voice.recording ?? null,
  };
}

const timeOf = (ms: number) => new Date(ms).toISOString().slice(11, 23);
const cueText = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replace(/\s+/g, ' ');

/** WebVTT. A cue of the caller's has its evidence label as its id. */
export function captionsOf({ sessionId, transcript }: CallView, audioHash: string): string {
  const cues = transcript.map(({ label, startMs, endMs, speaker, text, cut }) =>
    [
      label,
      `${timeOf(startMs)} --> ${timeOf(Math.max(endMs, startMs + 1))}`,
      `<v ${speaker}>${cueText(text)}${cut ? ' [cut off]' : ''}`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
  return `${['WEBVTT', `NOTE session ${sessionId}, audio sha256:${audioHash}`, ...cues].join('\n\n')}\n`;
}
