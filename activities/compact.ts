import { boundSummary, compactionCut, summaryRequest } from '../core/compaction.ts';
import { digestOf } from '../core/digest.ts';
import { MEMORY_LIMITS } from '../core/memory.ts';
import { withoutCitations } from '../core/rules/citations.ts';
import { profileOf, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { replyOf } from '../core/transcript.ts';
import { privateMemory } from '../memory/lessons.ts';
import { attemptModel } from './model-attempt.ts';
import { finish, type Step, whenDue } from './step.ts';

/** Has the cheap model summarise the older part of the transcript. The log and the evidence pool keep all of it. */
export function compact(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const cut = compactionCut(session);
      return { cut, request: summaryRequest(session, cut), profile: profileOf(session), turnId: turnOf(session).id };
    },
    async ({ cut, request, profile, turnId }) => {
      const promptVersion = digestOf(request.system).slice(0, 16);
      const fact = await attemptModel(step, step.agents(profile), {
        about: { turnId, tier: 'fetch', route: 'compaction', promptVersion },
        request,
        async onReply({ parts, ...reply }, record) {
          const summary = await step.store.journal.withSession(step.session, step.seq, (session) =>
            boundSummary(session, replyOf(parts)),
          );
          if (summary) {
            await remember(step, summary);
            return { type: 'agent.context_compacted', data: { ...record, ...reply, cut, summary } };
          }
          const detail = 'It gave no summary of the transcript';
          return { type: 'agent.model_failed', data: { ...record, code: 'stream_cut', retryAfterMs: null, detail } };
        },
      });
      return finish(step, () => fact);
    },
  );
}

/** Nothing has verified a summary, so it is ephemeral: it lasts only if it helps a verified reply. */
async function remember({ store, memory, session: ref, seq }: Step, summary: string): Promise<void> {
  const items = await store.journal.withSession(ref, seq, (session) => {
    const { turn, manifest } = session;
    if (!turn || !manifest?.learns) return [];
    const item = {
      class: 'ephemeral',
      kind: 'fact',
      ref: `summary of ${ref.id}`,
      text: withoutCitations(summary),
    } as const;
    return [privateMemory(session, turn, item, { type: 'harness' }, MEMORY_LIMITS.textChars)];
  });
  await memory.write(ref.tenant, items);
}
