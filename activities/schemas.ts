// What an agent's tools can say of their systems before any call.

import type { Schema } from '../memory/priming.ts';
import { idOf } from '../memory/revisions.ts';
import { type Learner, sharedScope } from '../memory/scopes.ts';
import { withinTime } from '../values/time.ts';
import type { Catalog } from './agents.ts';
import type { SessionContext } from './context.ts';
import type { Step } from './step.ts';

const WITHIN_MS = 3000;

/** A system that is slow or down gives no schemas. The model then meets the fault in a call, where it is recorded. */
export async function liveSchemas(
  step: Step,
  { manifest, tools }: Catalog,
  learner: Learner,
  context: () => SessionContext,
): Promise<Schema[]> {
  const found = manifest.tools.map(async (spec) => {
    const read = tools.get(spec.name)?.schemas;
    if (!read || (await step.store.switches.on(step.session.tenant, spec)).disabled) return [];
    const lessons = await withinTime(WITHIN_MS, (signal) =>
      read({ ...context(), signal, idempotencyKey: step.id }),
    ).catch(() => []);
    return lessons.flatMap((lesson): Schema[] => {
      if (lesson.kind !== 'schema' || lesson.text === null) return [];
      const { kind, key: ref, text, outline = text } = lesson;
      return [
        {
          id: idOf({ scope: sharedScope(learner), class: 'canonical', source: { type: 'tool' }, kind, ref, text }),
          kind,
          from: 'tool',
          name: spec.name,
          text,
          outline,
        },
      ];
    });
  });
  return (await Promise.all(found)).flat();
}
