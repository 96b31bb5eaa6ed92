// Nothing is run or delivered with a placeholder in it that could not be restored.

import { REDACTION_NOTE } from '../../privacy/redact.ts';
import { type Json, type JsonObject, stringsIn } from '../../values/json.ts';
import { clip } from '../../values/text.ts';
import type { EventData } from '../events/index.ts';
import type { Call } from '../session/call.ts';
import type { Consequences } from '../session/rulebook.ts';
import { manifestOf, type Session } from '../session/state.ts';
import type { ToolSpec } from '../types/tool.ts';
import type { Part } from '../types/transcript.ts';
import { type Refusal, refusal } from './arguments.ts';

type Reply = Pick<EventData<'agent.model_responded'>, 'parts' | 'unrestored'>;

export function* reportMadeUp({ unrestored = [] }: Pick<Reply, 'unrestored'>): Consequences {
  const placeholders = [...new Set(unrestored.flatMap(({ madeUp }) => madeUp))];
  if (placeholders.length > 0) yield { type: 'agent.anonymization_unmapped_placeholder', data: { placeholders } };
}

/** The refusal does not quote a made-up placeholder, as it would then count as one that the model had been shown. */
export function placeholderRefusal({ parts, unrestored }: Reply, part: Part): Refusal | undefined {
  const problem = unrestored?.find((each) => parts[each.part] === part);
  if (!problem) return undefined;
  return problem.madeUp.length > 0
    ? refusal('unmapped_placeholder', 'It has a placeholder that you were not shown. Copy placeholders exactly.')
    : refusal('invalid_arguments', 'The value of a placeholder cannot be put safely at that place in the SQL.');
}

/** Refuses an effect whose arguments hold a redaction note, which would overwrite the real secret. */
export function redactionRefusal(tool: ToolSpec, args: JsonObject): Refusal | null {
  const note = tool.tier === 'read' ? undefined : REDACTION_NOTE.exec(JSON.stringify(args))?.[0];
  if (!note) return null;
  return refusal(
    'invalid_arguments',
    `${note} stands for a value that was removed for good, so it cannot be written. A person must do that. If you only mean to mention it, leave out the brackets.`,
  );
}

/** Words in brackets, such as `<order id>`, which stand where a value should. */
const STAND_IN = /^(?:\[[\p{L}_][\p{L}_ -]*\]|<[\p{L}_][\p{L}_ -]*>|\{\{?[\p{L}_][\p{L}_ .-]*\}\}?)$/u;

export const isStandIn = (value: Json) => typeof value === 'string' && STAND_IN.test(value);

/** Refuses a model's effect that has a stand-in for a whole value, unless a person, a result or the instructions gave that text. */
export function standInRefusal(session: Session, call: Call, tool: ToolSpec, args: JsonObject): Refusal | null {
  if (tool.tier === 'read' || call.from === 'client' || call.madeBy) return null;
  const isGiven = (value: string) =>
    `${manifestOf(session).system} ${JSON.stringify(tool.inputSchema)}`.includes(value) ||
    [...session.evidence.values()].some(({ text, isGuidance }) => !isGuidance && text.includes(value));
  const found = stringsIn(args).find((value) => isStandIn(value) && !isGiven(value));
  if (found === undefined) return null;
  return refusal('invalid_arguments', `${clip(found, 100)} is no real value. Look the value up first, and pass that.`);
}
