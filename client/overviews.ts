import type { Page } from '../core/types/resources.ts';
import type {
  ChangeFrame,
  FoundSession,
  Installation,
  Mark,
  QueueItem,
  QueuePage,
  QueueQuery,
  SessionSearch,
  TracedEvidence,
  TrendPoint,
  TrendQuery,
} from '../resources/overviews.ts';
import type { PositionQuery } from '../resources/requests.ts';
import type { NewSignInLink, SignIn, SignInLink } from '../resources/sign-in.ts';
import type { Transport } from './http.ts';
import { type StreamOptions, streamFrames } from './stream.ts';

export function overviewMethods(http: Transport) {
  const session = (id: string) => `/v1/sessions/${encodeURIComponent(id)}`;
  return {
    installation: () => http.get<Installation>('/v1/installation'),
    queue: (query?: QueueQuery) => http.get<QueuePage>('/v1/queue', query),
    queueItem: (id: string) => http.get<QueueItem>(`/v1/queue/${encodeURIComponent(id)}`),
    searchSessions: (query?: SessionSearch) => http.get<Page<FoundSession>>('/v1/sessions/search', query),
    timeline: (id: string, query?: PositionQuery) => http.get<Page<Mark>>(`${session(id)}/timeline`, query),
    evidence: (id: string, label: string) =>
      http.get<TracedEvidence>(`${session(id)}/evidence/${encodeURIComponent(label)}`),
    taskTrend: (query?: TrendQuery) => http.get<Page<TrendPoint>>('/v1/task-trend', query),
    /** Never ends by itself. */
    changes: (options?: Omit<StreamOptions, 'after'>) =>
      streamFrames<ChangeFrame>(http.send, '/v1/changes', () => false, options),
  };
}

export function signInMethods(http: Transport) {
  return {
    link: (body: NewSignInLink = {}) => http.post<SignInLink>('/v1/sign-in-links', body),
    /** These three set or clear a cookie, so they are for a page on the API's own origin. */
    withKey: () => http.post<SignIn>('/v1/sign-in', {}),
    withCode: (code: string) => http.post<SignIn>('/v1/sign-in-links/redemption', { code }),
    end: () => http.post<Record<string, never>>('/v1/sign-out', {}),
  };
}
