// Nothing is run or delivered with a placeholder in it that could not be restored.

import { REDACTION_NOTE } from '../../privacy/redact.ts';
import type { JsonObject } from '../../values/json.ts';
import type { EventData } from '../events/index.ts';
import type { Consequences } from '../session/rulebook.ts';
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
