import { slice } from '../../core/session/rulebook.ts';
import { manifestOf, must, type Session } from '../../core/session/state.ts';
import type { Attachment, ModelPreprocessor, Preprocessor } from '../../core/types/attachments.ts';
import { referenceTo } from '../../core/types/attachments.ts';
import type { ModelRequest } from '../../core/types/model.ts';
import { say } from './wording.ts';

/** One preprocessor's work on one of the session's files. */
export interface Reading {
  /** The file's, in the session, from 1. */
  number: number;
  file: Attachment;
  preprocessor: Preprocessor;
  /** For an extraction: how sure the reader of its text was, and whether the model can be shown all of it. */
  text?: { confidence: number | null; isWhole: boolean };
}

export function preprocessorsOf({ modality, extract }: Attachment): Preprocessor[] {
  if (modality === 'document') return extract === undefined ? ['text'] : ['text', 'extraction'];
  return modality === 'image' ? ['exif', 'vision'] : ['transcription'];
}

/** What preprocessors have yet to do for the open turn, in order. */
export const readingsOf = slice('inputs', () => ({ due: [] as Reading[] }));

export const dueReading = (session: Session): Reading => must(readingsOf(session).due[0], 'file to read');

export const PREPROCESS_TIMEOUT_MS = 600_000;

/** The texts of a preprocessor's request. An image or a recording is added as it is sent. */
export function preprocessorRequest(session: Session, purpose: ModelPreprocessor, masked: boolean): ModelRequest {
  const system = say(session, `system.${purpose}`);
  if (purpose !== 'extraction') {
    return { system, tools: [], messages: [{ role: 'user', text: referenceTo(dueReading(session).number) }] };
  }
  // The document's text, with the schema, has just joined the transcript, where it is masked like any message.
  const messages = (masked ? session.masks.shown : session.messages).slice(-1);
  return { system: masked ? `${system}\n\n${manifestOf(session).maskingNote}` : system, tools: [], messages };
}
