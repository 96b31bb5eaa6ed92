import type { SessionEvent } from '../../core/events/index.ts';
import { noteAnswer } from '../../core/fold/attempts.ts';
import type { Folds } from '../../core/fold/index.ts';
import { enterAct, enterPhase } from '../../core/fold/phase.ts';
import { addEvidence } from '../../core/fold/pool.ts';
import { noteMarks } from '../../core/fold/privacy.ts';
import { manifestOf, nextLabel, type Session, type Turn, turnOf } from '../../core/session/state.ts';
import type { Piece } from '../../core/types/attachments.ts';
import { FILE_LIMITS } from '../../core/types/file-limits.ts';
import { say } from '../../core/wording/index.ts';
import { fileMessage, problemNotice, readingLines } from './prompt.ts';
import { dueReading, preprocessorsOf, type Reading } from './state.ts';

/** Only past the guardrails do a message's files become the session's, for preprocessors and tools to read. */
export function startReading(session: Session, turn: Turn, cause: number): void {
  turn.readings = turn.attachments?.flatMap((file) => {
    const number = session.files.push(file);
    return preprocessorsOf(file).map((preprocessor) => ({ number, file, preprocessor }));
  });
  goOn(session, turn, cause);
}

/** A guest gets the turn only once the files are read, as the calls that read them are the harness's own. */
function goOn(session: Session, turn: Turn, cause: number): void {
  if (turn.readings?.length) {
    enterPhase(turn, 'preprocess', cause);
    return;
  }
  if (manifestOf(session).guest) turn.guest = { run: null, failedRuns: 0 };
  enterAct(turn, cause);
}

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
  'agent.input_received'() {},

  'agent.input_processed'(session, event) {
    const { data, at, seq } = event;
    const [turn, reading] = [turnOf(session), dueReading(session)];
    const { number, file } = reading;
    const tell = (lines: string[]) =>
      session.messages.push({ role: 'user', kind: 'file', text: fileMessage(session, number, file, lines) });
    noteAnswer(session, event);
    turn.readings?.shift();
    const extraction = turn.readings?.find((next) => next.number === number && next.preprocessor === 'extraction');
    if (data.problem) {
      const text = problemNotice(session, file, data.preprocessor, data.problem);
      session.conversation.push({ role: 'notice', at, turnId: turn.id, text, about: 'file' });
      tell([text, say(session, 'noGuessing')]);
      if (extraction) turn.readings?.shift();
    } else {
      noteMarks(session, data.marks ?? [], '');
      const { lines, isWhole } = addPieces(session, reading, event);
      tell(data.schema ? [...lines, say(session, 'fileSchema', { schema: JSON.stringify(data.schema) })] : lines);
      if (extraction) extraction.text = { confidence: data.confidence, isWhole };
    }
    goOn(session, turn, seq);
  },
} satisfies Partial<Folds>;
