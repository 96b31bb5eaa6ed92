// The loop of an admitted call. It holds audio, and nothing else that the session's log does not have.
import type { EventData } from '../../../core/events/index.ts';
import type { CallSpan } from '../../../core/types/resources.ts';
import type { CallEnding, CallLine } from '../schema.ts';
import { createEars, type Utterance } from './ears.ts';
import { createMouth, type Played, type Sentence } from './mouth.ts';
import type { Recording } from './recording.ts';
import type { VoiceSettings } from './settings.ts';
import type { Synthesize, Wire } from './wire.ts';

/** All that may be said so far of one text. A later one for the same turn either goes on from it or replaces it. */
export interface Speakable {
  speaker: Sentence['speaker'];
  turnId?: string;
  /** How often VERIFY has sent the turn's reply back. */
  corrections?: number;
  sentences: string[];
}

export interface Heard {
  text: string;
  model: string;
  confidence: number | null;
}

/** The call's session, and its speech models. */
export interface CallPort {
  synthesize: Synthesize;
  transcribe(samples: Int16Array): Promise<Heard>;
  /** Ends when the session closes. */
  replies(signal: AbortSignal): AsyncIterable<Speakable>;
  heard(said: Heard & CallSpan): Promise<void>;
  spoke(lines: CallLine[]): Promise<void>;
  /** Also stops any of `turnIds` that is still at work on its reply. */
  interrupted(what: EventData<'agent.voice_interrupted'>, turnIds: string[]): Promise<void>;
  warn(error: unknown): void;
}

/** Some carriers send nothing while a caller is silent. */
const NO_AUDIO_MS = 1000;

const textOf = (sentences: Sentence[]) => sentences.map(({ text }) => text).join(' ');

/** Resolves once the call is over, and all that was said is committed. `over`'s reason is a `CallEnding`. */
export async function converse(
  wire: Wire,
  port: CallPort,
  recording: Recording,
  { prompts, pause, maxDuration }: VoiceSettings,
  over: AbortController,
): Promise<CallEnding> {
  const unrecorded: Played[] = [];
  const interruptedTurns = new Set<string | undefined>();
  let heardOfTurn: Played[] = [];
  let answer: Speakable | undefined;
  let commits: Promise<unknown> = Promise.resolve();

  function fail(error: unknown): void {
    port.warn(error);
    over.abort('failed');
  }
  function inOrder(commit: () => Promise<void>): void {
    commits = commits.then(commit).catch(fail);
  }
  function recordSpoken(): void {
    const lines = unrecorded.splice(0).map(({ turnId: _, ...line }) => line);
    if (lines.length > 0) inOrder(() => port.spoke(lines));
  }
  const prompt = (text: string, turnId?: string) =>
    over.signal.aborted || mouth.say({ text, speaker: 'agent', turnId });

  const mouth = createMouth({
    wire,
    synthesize: port.synthesize,
    clock: recording.elapsedMs,
    onAudio: recording.addAgent,
    onPlayed(sentence) {
      unrecorded.push(sentence);
      heardOfTurn = [...heardOfTurn.filter(({ turnId }) => turnId && turnId === sentence.turnId), sentence];
    },
    onIdle: recordSpoken,
    onFailure: fail,
  });

  function silence() {
    const { cut, unheard } = mouth.silence();
    recording.dropUnplayed();
    if (cut) unrecorded.push(cut);
    recordSpoken();
    return { cut, unheard };
  }

  function bargeIn(): void {
    const { cut, unheard } = silence();
    const turnIds = [cut, ...unheard].flatMap((sentence) => sentence?.turnId ?? []);
    for (const id of turnIds) interruptedTurns.add(id);
    const [turnId] = turnIds;
    const what = {
      turnId,
      atMs: recording.elapsedMs(),
      heard: textOf(heardOfTurn.filter((sentence) => turnId && sentence.turnId === turnId)),
      cut: cut?.text ?? '',
      cutAfterMs: cut ? cut.endMs - cut.startMs : 0,
      unheard: textOf(unheard),
    };
    inOrder(() => port.interrupted(what, turnIds));
  }

  function take({ samples, ...span }: Utterance): void {
    mouth.hold(false);
    const transcribing = port.transcribe(samples).catch(port.warn);
    inOrder(async () => {
      const heard = await transcribing;
      if (heard?.text) await port.heard({ ...span, ...heard });
      else prompt(heard ? prompts.unheard : prompts.failed);
    });
  }

  function speak(next: Speakable): void {
    const { speaker, turnId, corrections = 0, sentences } = next;
    if (interruptedTurns.has(turnId)) return;
    let said = turnId && answer?.turnId === turnId ? answer.sentences : [];
    const goesOn = said.every((sentence, index) => index >= sentences.length || sentence === sentences[index]);
    if (!goesOn && corrections > (answer?.corrections ?? 0)) prompt(prompts.correction, turnId);
    if (!goesOn) said = [];
    if (sentences.length <= said.length) return;
    for (const text of sentences.slice(said.length)) mouth.say({ text, speaker, turnId });
    answer = next;
  }

  const ears = createEars(wire.rate, pause, {
    onStart() {
      if (mouth.isSpeaking()) bargeIn();
      mouth.hold(true);
    },
    onUtterance: take,
  });
  const noAudio = setTimeout(ears.finish, pause + NO_AUDIO_MS);
  wire.events.on('audio', (samples) => {
    noAudio.refresh();
    recording.addCaller(samples);
    ears.hear(samples);
    if (recording.elapsedMs() >= maxDuration) over.abort('time_limit');
  });

  try {
    prompt(prompts.greeting);
    for await (const speakable of port.replies(over.signal)) if (!over.signal.aborted) speak(speakable);
    over.abort('session_closed');
  } catch (error) {
    fail(error);
  }
  clearTimeout(noAudio);
  wire.events.removeAllListeners();
  silence();
  await commits;
  return over.signal.reason;
}
