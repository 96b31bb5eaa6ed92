import type { BudgetQuery, Budgets, DayRaise, Raise, RaisedBudgets, SessionBudgets } from '../resources/budgets.ts';
import type { RequestOptions, Transport } from './http.ts';

export function budgetMethods(http: Transport) {
  const ofSession = (id: string) => `/v1/sessions/${encodeURIComponent(id)}/budget`;
  return {
    get: (query?: BudgetQuery) => http.get<Budgets>('/v1/budgets', query),
    /** For today. It resumes the sessions that the cap paused. */
    raise: (body: DayRaise) => http.post<RaisedBudgets>('/v1/budgets', body),
    ofSession: (id: string) => http.get<SessionBudgets>(ofSession(id)),
    raiseSession: (id: string, body: Raise, request?: RequestOptions) =>
      http.post<SessionBudgets>(ofSession(id), body, request),
  };
}
