import type { Folds } from '../session/rulebook.ts';
import { must, turnOf } from '../session/state.ts';
import type { Intent } from '../types/codes.ts';
import { keyOf } from '../types/questions.ts';
import { noteAnswer } from './attempts.ts';
import { enterPhase } from './phase.ts';

export const judgeFolds = {
  'agent.judge_asked'(session, { data: { turnId: _, ...question }, seq }) {
    const turn = turnOf(session);
    turn.judging = { question, resumes: turn.phase };
    enterPhase(turn, 'judge', seq);
  },

  'agent.judged'(session, event) {
    const turn = turnOf(session);
    const { question, resumes } = must(turn.judging, 'question');
    const { answer, detail } = event.data;
    noteAnswer(session, event);
    // A message that the judge could not classify is treated as a routine look-up.
    if (question.kind === 'request') turn.intent = (answer as Intent | undefined) ?? 'lookup';
    else must(turn.draft, 'reply').verdicts.set(keyOf(question), { answer, detail });
    turn.judging = undefined;
    enterPhase(turn, resumes, event.seq);
  },
} satisfies Partial<Folds>;
