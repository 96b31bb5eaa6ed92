import { z } from 'zod';
import { describeIssues, type JsonObject } from '../json.ts';
import type { OfferedTool } from '../model.ts';
import { resultPage } from '../prompt.ts';
import type { Session } from '../state.ts';

interface Answer {
  ok: boolean;
  text: string;
}

/** A tool that the rules answer from the session alone, so it needs no step. */
export interface BuiltInTool {
  offered: OfferedTool;
  answer(session: Session, input: JsonObject): Answer;
}

function builtIn<Input extends z.ZodObject>(
  name: string,
  description: string,
  schema: Input,
  answer: (session: Session, input: z.output<Input>) => Answer,
): BuiltInTool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { io: 'input' }) as JsonObject;
  return {
    offered: { name, description, inputSchema },
    answer(session, input) {
      const parsed = schema.safeParse(input);
      return parsed.success ? answer(session, parsed.data) : { ok: false, text: describeIssues(parsed.error.issues) };
    },
  };
}

export const BUILT_IN_TOOLS: BuiltInTool[] = [
  builtIn(
    'read_result',
    'Read more of a result that was too long to show whole.',
    z.object({ label: z.string(), offset: z.int().min(0) }),
    (session, { label, offset }) => {
      const text = session.evidence.get(label)?.text;
      if (text === undefined) return { ok: false, text: `Nothing has the label ${label}.` };
      if (offset >= text.length) return { ok: false, text: `${label} has only ${text.length} characters.` };
      return { ok: true, text: resultPage(label, text, offset) };
    },
  ),
];

export function isBuiltIn(name: string): boolean {
  return BUILT_IN_TOOLS.some(({ offered }) => offered.name === name);
}
