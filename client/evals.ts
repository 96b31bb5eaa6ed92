import type { Page } from '../core/types/resources.ts';
import type {
  Board,
  BoardQuery,
  EvalQuery,
  EvalRun,
  EvalSummary,
  Grade,
  GradeQuery,
  NewEval,
} from '../features/evals/schema/runs.ts';
import type { Scenario } from '../features/evals/schema/scenario.ts';
import type { RequestOptions, Transport } from './http.ts';

export type { Board, Check, EvalRun, EvalSummary, Grade, NewEval, Trial } from '../features/evals/schema/runs.ts';
export type { Scenario } from '../features/evals/schema/scenario.ts';

export function evalMethods(http: Transport) {
  return {
    evals: {
      /** Answers at once. Read the run until its verdict is no longer `running`. */
      start: (body: NewEval, request?: RequestOptions) => http.post<EvalSummary>('/v1/evals', body, request),
      list: (query?: EvalQuery) => http.get<Page<EvalSummary>>('/v1/evals', query),
      get: (id: string) => http.get<EvalRun>(`/v1/evals/${encodeURIComponent(id)}`),
      /** A session as a regression case. */
      scenarioOf: (sessionId: string) => http.get<Scenario>(`/v1/sessions/${encodeURIComponent(sessionId)}/scenario`),
    },
    gradeboard: {
      get: (query?: BoardQuery) => http.get<Board>('/v1/gradeboard', query),
      /** Of production turns. */
      grades: (query?: GradeQuery) => http.get<Page<Grade>>('/v1/grades', query),
    },
  };
}
