import { boundSummary, compactionCut } from '../core/prompt/compaction.ts';
import type { Session } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { replyOf } from '../core/types/transcript.ts';
import { say } from '../core/wording/index.ts';
import { withoutCitations } from '../grounding/citations.ts';
import { hasOneSpeaker } from '../memory/lessons.ts';
import { privateMemory } from '../memory/turn-items.ts';
import { restoreForLater } from '../privacy/restore.ts';
import { MEMORY_LIMITS } from '../resources/memory.ts';
import { digestOf } from '../values/digest.ts';
import { attemptModel, unrestorable, unusable } from './model-attempt.ts';
import { planModelCall } from './model-plan.ts';
import { type Step, whenDue } from './step.ts';

const promptVersionOf = (session: Session) => digestOf(say(session, 'system.compaction')).slice(0, 16);

/** Has the cheap model summarise the older part of the transcript. The log and the evidence pool keep all of it. */
export function compact(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => ({
      cut: compactionCut(session),
      planned: planModelCall(step, session, { tier: 'compaction', route: 'compaction' }, promptVersionOf(session)),
    }),
    ({ cut, planned }) =>
      attemptModel(step, planned, {
        schemas: { offered: [], outputSchema: null },
        async onReply(reply, answered) {
          if (reply.unrestored) return unrestorable(answered, reply, 'Its summary');
          const { parts, written } = reply;
          const asWritten = parts.map((part, index) =>
            part.type === 'text' ? { ...part, text: written?.[index] ?? '' } : part,
          );
          const [summary = '', masked] = await step.store.journal.withSession(step.session, step.seq, (session) =>
            [parts, asWritten].map((each) => boundSummary(session, replyOf(each))),
          );
          if (!summary) return unusable(answered, 'stream_cut', 'It gave no summary of the transcript');
          await remember(step, summary, masked);
          return { type: 'agent.context_compacted', data: { ...answered, cut, summary, written: masked || undefined } };
        },
      }),
  );
}

/** Nothing has verified a summary, so it is ephemeral: it lasts only if it helps a verified reply. */
async function remember({ store, memory, session: ref, seq }: Step, summary: string, masked?: string): Promise<void> {
  const items = await store.journal.withSession(ref, seq, (session) => {
    const { turn, manifest } = session;
    if (!turn || !manifest?.learns || !hasOneSpeaker(session)) return [];
    const item = {
      class: 'ephemeral',
      kind: 'fact',
      ref: `summary of ${ref.id}`,
      text: withoutCitations(masked ? restoreForLater(session.masks.dictionary, masked) : summary),
    } as const;
    return [privateMemory(session, turn, item, { type: 'harness' }, MEMORY_LIMITS.textChars)];
  });
  await memory.write(ref.tenant, items);
}
