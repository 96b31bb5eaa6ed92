import { z } from 'zod';
import type { Tool } from '../../core/types/tool.ts';
import { JAVASCRIPT } from '../../privacy/restore.ts';
import { tool } from '../../tools/tool.ts';
import { LIMITS } from '../../values/limits.ts';
import type { ScriptLimits } from './options.ts';

export const RUN_SCRIPT = 'run_script';

const DESCRIPTION = [
  'Run JavaScript. Always use it to go through, count or add up many records. Each of your other tools is an async function',
  'there, with the same name and the same object of arguments. It gives its parsed result, or throws. You see only what the',
  'script returns. Start calls together, so that a reviewer approves the changes as one. Round money. For example:',
  'const ids = await list_things(); const things = await Promise.all(ids.map(id => get_thing({ id })));',
  'const late = things.filter(t => t.late); await Promise.all(late.map(t => fix_thing({ id: t.id }))); return late.length',
].join(' ');

/** A step that starts afresh runs the script again up to where it was, so it gets more than the script's own time. */
const stepTimeoutOf = ({ time }: ScriptLimits) => 2 * time + 60_000;

export function scriptTool(limits: ScriptLimits): Tool {
  const made = tool({
    name: RUN_SCRIPT,
    tier: 'read',
    description: DESCRIPTION,
    input: z
      .object({ code: z.string().meta({ contentMediaType: JAVASCRIPT }) })
      .refine(
        ({ code }) => code.length <= LIMITS.scriptChars,
        `code may have at most ${LIMITS.scriptChars} characters`,
      ),
    timeout: stepTimeoutOf(limits),
    run() {
      throw new Error('A script runs as steps of its own');
    },
  });
  return { ...made, spec: { ...made.spec, stage: null, step: 'script' } };
}
