// What a caller may be told, as soon as they may be told it.

import { contextOf, firstObjection, infoOf } from '../../../activities/context.ts';
import type { Services } from '../../../activities/step.ts';
import { draftOf, statusOf } from '../../../core/rules/plan.ts';
import { type Line, manifestOf, type Session, turnOf } from '../../../core/session/state.ts';
import type { Turn } from '../../../core/session/turn.ts';
import type { SessionRef } from '../../../core/types/identity.ts';
import { changesTo } from '../../../store/changes.ts';
import type { Delta } from '../../../store/deltas.ts';
import { ifErased, LATEST } from '../../../store/journal.ts';
import type { Speakable } from './conversation.ts';
import { finishedStarts, passesSoFar, spokenSentences } from './sentences.ts';
import type { Prompts } from './settings.ts';

function speakableOf(line: Line): Speakable[] {
  if (line.role === 'person') return [{ speaker: 'person', sentences: spokenSentences(line.text) }];
  if (line.role === 'notice') return [{ speaker: 'agent', sentences: [line.text] }];
  if (line.role === 'earlier') return [];
  const { id: turnId, corrections, reply } = line.turn;
  if (line.role === 'user' || !reply?.verified) return [];
  return [{ speaker: 'agent', turnId, corrections, sentences: spokenSentences(reply.text) }];
}

/** Which prompt explains a turn that gives no answer, unless its audience's fallback has. */
function silenceOf(session: Session, turn: Turn): 'failed' | 'waiting' | undefined {
  if (turn.fellBack) return undefined;
  if (turn.end?.outcome === 'failed' || turn.reply?.verified === false) return 'failed';
  if (turn.outage && turn.wasToldOfDelay) return undefined;
  return turn === session.turn && statusOf(session) !== 'running' ? 'waiting' : undefined;
}

/** Undefined unless this start of the draft passes VERIFY and the output guardrails. */
async function checked(
  services: Services,
  ref: SessionRef,
  draftId: string,
  text: string,
): Promise<Speakable | undefined> {
  const passed = await services.store.journal.withSession(ref, 0, (session) => {
    if (draftOf(session)?.id !== draftId || !passesSoFar(session, text)) return undefined;
    const { id: turnId, corrections } = turnOf(session);
    return { turnId, corrections, info: infoOf(session), manifest: manifestOf(session) };
  });
  if (!passed) return undefined;
  const { info, manifest, ...turn } = passed;
  const { output } = services.agents(info.profile).guardrails;
  const objection = await firstObjection(output, text, contextOf(services, info, manifest));
  return objection === undefined ? { speaker: 'agent', ...turn, sentences: spokenSentences(text) } : undefined;
}

/** `judged` counts sentences. */
const newDraft = (id: string, attempt: number) => ({ id, attempt, text: '', judged: 0, isWrittenHere: false });

/** Ends when the session closes, or `signal` aborts. */
export async function* repliesOf(
  services: Services,
  ref: SessionRef,
  prompts: Prompts,
  signal: AbortSignal,
): AsyncGenerator<Speakable> {
  const { journal, changes, deltas } = services.store;
  const explained = new Set<string>();
  let linesRead = 0;
  let draft = newDraft('', 0);

  function add(id: string, { attempt, start, text }: Delta): void {
    if (id !== draft.id || attempt !== draft.attempt) draft = newDraft(id, attempt);
    // After a lost batch, the finished reply says the rest.
    if (start === draft.text.length) draft.text += text;
  }

  function look(session: Session) {
    const due = session.conversation.slice(linesRead).flatMap(speakableOf);
    linesRead = session.conversation.length;
    for (const turn of session.turns.values()) {
      const why = silenceOf(session, turn);
      if (!why || explained.has(turn.id + why)) continue;
      explained.add(turn.id + why);
      due.push({ speaker: 'agent', sentences: [prompts[why]] });
    }
    return session.closing ? undefined : { due, draftId: draftOf(session)?.id };
  }

  const stopOverhearing = deltas.overhear(ref.id, (id, delta) => {
    add(id, delta);
    // What was missed of this attempt is read from the store.
    draft.isWrittenHere = draft.text.length === delta.start + delta.text.length;
    if (finishedStarts(draft.text).length > draft.judged) changes.announce(ref.id, 0);
  });
  try {
    for await (const suspect of changesTo(changes, ref.id, signal)) {
      const seen = await journal.withSession(ref, suspect ? LATEST : 0, look).catch(ifErased(() => undefined));
      if (!seen) return;
      yield* seen.due;
      const id = seen.draftId;
      if (!id) continue;

      const known = draft.id === id ? draft : newDraft(id, 0);
      if (!known.isWrittenHere) {
        const stored = await deltas.read(ref, id, { attempt: known.attempt, start: known.text.length });
        for (const delta of stored) add(id, delta);
      }
      if (draft.id !== id) continue;
      const starts = finishedStarts(draft.text).slice(draft.judged);
      draft.judged += starts.length;
      for (const start of starts) {
        const speakable = await checked(services, ref, id, start);
        if (speakable) yield speakable;
      }
    }
  } finally {
    stopOverhearing();
  }
}
