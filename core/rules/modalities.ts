// What kinds of input a session has been given, and which of them a call may pass.

import { sha256 } from '../../values/digest.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import type { Draft, EventData } from '../events/index.ts';
import type { Consequences } from '../session/rulebook.ts';
import type { Session } from '../session/state.ts';
import { fileNamed } from '../types/attachments.ts';
import type { ToolSpec } from '../types/tool.ts';

export function* receiveMessage(message: EventData<'agent.message_received'>): Consequences {
  const { turnId, text, modality = 'text', attachments = [] } = message;
  if (text || attachments.length === 0) yield received(turnId, modality, sha256(text));
  for (const file of attachments) yield received(turnId, file.modality, file.hash);
}

type Received = EventData<'agent.input_received'>;

export function received(turnId: Received['turnId'], modality: Received['modality'], hash: string): Draft {
  return { type: 'agent.input_received', data: { turnId, modality, hash } };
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
