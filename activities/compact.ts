import { boundSummary, compactionCut, summaryRequest } from '../core/compaction.ts';
import { digestOf } from '../core/digest.ts';
import { profileOf, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { textOf } from '../core/transcript.ts';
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
            boundSummary(session, textOf(parts)),
          );
          if (summary) return { type: 'agent.context_compacted', data: { ...record, ...reply, cut, summary } };
          const detail = 'It gave no summary of the transcript';
          return { type: 'agent.model_failed', data: { ...record, code: 'stream_cut', retryAfterMs: null, detail } };
        },
      });
      return finish(step, () => fact);
    },
  );
}
