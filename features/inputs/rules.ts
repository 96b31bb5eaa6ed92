import type { Draft, EventData } from '../../core/events/index.ts';
import type { Consequences } from '../../core/rules/index.ts';
import { type Session, turnOf } from '../../core/session/state.ts';
import type { InputProblem } from '../../core/types/attachments.ts';
import { TRANSIENT_MODEL_ERRORS } from '../../core/types/model.ts';
import type { ToolSpec } from '../../core/types/tool.ts';
import { originOf } from '../../core/types/transcript.ts';
import { sha256 } from '../../values/digest.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import { dueReading, fileNamed } from './state.ts';

/** A person waits for the reply, and the agent can go on without the file. */
const PATIENCE = { attempts: 3, retryAfterMs: 60_000 };

export function* receiveMessage(message: EventData<'agent.message_received'>): Consequences {
  const { turnId, text, modality = 'text', attachments = [] } = message;
  if (text || attachments.length === 0) yield received(turnId, modality, sha256(text));
  for (const file of attachments) yield received(turnId, file.modality, file.hash);
}

type Received = EventData<'agent.input_received'>;

export function received(turnId: Received['turnId'], modality: Received['modality'], hash: string): Draft {
  return { type: 'agent.input_received', data: { turnId, modality, hash } };
}

/** Ends the reading that is due with nothing read. */
export function notRead(session: Session, problem: InputProblem, about: { model?: string; detail?: string } = {}) {
  const { number, preprocessor } = dueReading(session);
  const { model = null, detail } = about;
  const data = { turnId: turnOf(session).id, number, preprocessor, model, confidence: null, durationMs: 0 };
  return { type: 'agent.input_processed', data: { ...data, problem, detail } } satisfies Draft;
}

export function* afterPreprocessorFailure(session: Session, failure: EventData<'agent.model_failed'>): Consequences {
  const mayPass = TRANSIENT_MODEL_ERRORS.has(failure.code) && (failure.retryAfterMs ?? 0) <= PATIENCE.retryAfterMs;
  if (mayPass && turnOf(session).failures < PATIENCE.attempts) return;
  yield notRead(session, 'model_failed', { model: originOf(failure), detail: failure.detail });
}

function leavesOf(value: Json | undefined): Json[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  if (isJsonObject(value)) return Object.values(value).flatMap(leavesOf);
  return value === undefined || value === null ? [] : [value];
}

/** Why a call passes a file where none or another kind belongs, or something else where a file does. */
export function modalityMismatch({ files }: Session, { modality }: ToolSpec, args: JsonObject): string | undefined {
  if (!modality && files.length === 0) return undefined;
  for (const [name, value] of Object.entries(args)) {
    const wanted = modality && Object.hasOwn(modality, name) ? modality[name] : undefined;
    for (const leaf of leavesOf(value)) {
      const given = fileNamed(files, leaf)?.modality;
      if (wanted ? given && wanted.includes(given) : !given) continue;
      const takes = wanted ? `a file of this session (${wanted.join(' or ')})` : 'text';
      return `400 ModalityMismatch: ${name} takes ${takes}, and was given ${given ? `${leaf} (${given})` : 'no such file'}.`;
    }
  }
  return undefined;
}
