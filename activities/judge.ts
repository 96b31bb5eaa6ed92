import { posedQuestion } from '../core/prompt/judge-request.ts';
import type { StepOutcome } from '../core/step.ts';
import { answerIn } from '../core/types/questions.ts';
import { replyOf } from '../core/types/transcript.ts';
import { templateOf } from '../core/wording/index.ts';
import { digestOf } from '../values/digest.ts';
import { toJson } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip } from '../values/text.ts';
import { attemptModel } from './model-attempt.ts';
import { planModelCall } from './model-plan.ts';
import { finish, type Step, whenDue } from './step.ts';

/** Puts the question that is due to the judge. It is masked, budgeted and recorded like any model call. */
export function askJudge(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const question = posedQuestion(session);
      const version = digestOf(templateOf(session, `judge.${question.kind}.system`)).slice(0, 16);
      return { question, planned: planModelCall(step, session, { tier: 'judge', route: 'judging' }, version) };
    },
    async ({ question, planned }) => {
      const asked = { turnId: planned.turnId, kind: question.kind };
      const { model } = planned.first.to;
      if (model.judge) {
        const answer = toJson(await model.judge(question));
        return finish(step, () => ({ type: 'agent.judged', data: { ...asked, answer } }));
      }
      return attemptModel(step, planned, {
        schemas: { offered: [], outputSchema: null },
        async onReply({ parts }, answered) {
          const text = clip(replyOf(parts), LIMITS.errorDetailChars);
          const answer = answered.stop === 'refusal' ? undefined : answerIn(question.kind, text, question.effects);
          const detail = answer === undefined ? 'Its answer was none of those that it was offered.' : undefined;
          return { type: 'agent.judged', data: { ...answered, ...asked, text, answer, detail } };
        },
      });
    },
  );
}
