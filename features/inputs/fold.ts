import type { SessionEvent } from '../../core/events/index.ts';
import { noteAnswer } from '../../core/fold/attempts.ts';
import { addEvidence } from '../../core/fold/evidence.ts';
import { enterPhase, startActing, startPreparing } from '../../core/fold/phase.ts';
import { noteMarks } from '../../core/session/masks.ts';
import type { Folds } from '../../core/session/rulebook.ts';
import { manifestOf, nextLabel, type Session, turnOf } from '../../core/session/state.ts';
import type { Piece } from '../../core/types/attachments.ts';
import { FILE_LIMITS } from '../../core/types/file-limits.ts';
import { READING } from './preparation.ts';
import { fileMessage, problemNotice, readingLines } from './prompt.ts';
import { dueReading, preprocessorsOf, type Reading, readingsOf } from './state.ts';
import { say } from './wording.ts';

/** What was read is a person's input, like their words: it can be cited, and is no tool's fact. */
function addPieces(session: Session, { file }: Reading, { data, seq }: SessionEvent<'agent.input_processed'>) {
  const { preprocessor, model, confidence, durationMs, pieces = [] } = data;
  const { hash, name, mediaType, modality } = file;
  const source = { hash, name, mediaType, modality, preprocessor, model, confidence, durationMs };
  const shown: [string, Piece][] = [];
  const hidden: string[] = [];
  let room = FILE_LIMITS.shownChars / (turnOf(session).attachments?.length ?? 1);
  for (const piece of pieces) {
    const { text, ...anchor } = piece;
    const label = nextLabel(session);
    session.labelsUsed += 1;
    room -= text.length;
    addEvidence(session, { label, kind: 'input', seq, source: { ...source, ...anchor } }, text, room < 0 ? '' : text);
    if (room < 0) hidden.push(label);
    else shown.push([label, piece]);
  }
  const canRead = manifestOf(session).offered.some((tool) => tool.name === 'read_result');
  const [first, last = ''] = [hidden[0], hidden.at(-1)];
  const rest = first ? [say(session, canRead ? 'restOfFile' : 'restOutOfReach', { first, last })] : [];
  return { lines: [...readingLines(session, preprocessor, confidence, shown), ...rest], isWhole: hidden.length === 0 };
}

export const inputFolds = {
  /** The kernel has just added the turn's files to the session's, unless a guardrail blocked the message. */
  'agent.context_primed'(session, { seq }) {
    const { phase, isResumed, attachments = [] } = turnOf(session);
    if (phase === 'blocked' || isResumed || attachments.length === 0) return;
    const first = session.files.length - attachments.length + 1;
    readingsOf(session).due = attachments.flatMap((file, index) =>
      preprocessorsOf(file).map((preprocessor) => ({ number: first + index, file, preprocessor })),
    );
    startPreparing(session, READING, seq);
  },

  'agent.input_processed'(session, event) {
    const { data, at, seq } = event;
    const [turn, reading] = [turnOf(session), dueReading(session)];
    const { number, file } = reading;
    const tell = (lines: string[]) =>
      session.messages.push({ role: 'user', kind: 'file', text: fileMessage(session, number, file, lines) });
    noteAnswer(session, event);
    const { due } = readingsOf(session);
    due.shift();
    const extraction = due.find((next) => next.number === number && next.preprocessor === 'extraction');
    if (data.problem) {
      const text = problemNotice(session, file, data.preprocessor, data.problem);
      session.conversation.push({ role: 'notice', at, turnId: turn.id, text, about: 'file' });
      tell([text, say(session, 'noGuessing')]);
      if (extraction) due.shift();
    } else {
      noteMarks(session, data.marks ?? [], '');
      const { lines, isWhole } = addPieces(session, reading, event);
      tell(data.schema ? [...lines, say(session, 'fileSchema', { schema: JSON.stringify(data.schema) })] : lines);
      if (extraction) extraction.text = { confidence: data.confidence, isWhole };
    }
    if (due.length > 0) enterPhase(turn, 'prepare', seq);
    else startActing(session, seq);
  },
} satisfies Partial<Folds>;
