import type { SessionEvent } from '../core/events/index.ts';
import type { Page } from '../core/types/resources.ts';
import type { AuditBundle, BundleQuery, SigningKey } from '../resources/bundle.ts';
import type {
  NewRedaction,
  SubjectErasure,
  SubjectExport,
  SubjectRequest,
  UpkeepReport,
} from '../resources/erasure.ts';
import type { Replay, ReplayMode, ReplayQuery, ReplaySummary } from '../resources/replays.ts';
import type { PositionQuery } from '../resources/requests.ts';
import type { RequestOptions, Transport } from './http.ts';

export type { AuditBundle, SigningKey } from '../resources/bundle.ts';
export type { SubjectErasure, SubjectExport, UpkeepReport } from '../resources/erasure.ts';
export type { Difference, Replay, ReplaySummary } from '../resources/replays.ts';

export function sessionAuditMethods(http: Transport) {
  const session = (id: string) => `/v1/sessions/${encodeURIComponent(id)}`;
  return {
    replay: (id: string, mode: ReplayMode = 'full_replay', request?: RequestOptions) =>
      http.post<Replay>(`${session(id)}/replays`, { mode }, request),
    /** A `tool_replay` with another configured model. */
    replayWith: (id: string, model: string, request?: RequestOptions) =>
      http.post<Replay>(`${session(id)}/replays`, { mode: 'tool_replay', model }, request),
    /** The audit bundle, which `bridle verify` checks offline. */
    export: (id: string, query?: BundleQuery) => http.get<AuditBundle>(`${session(id)}/export`, query),
    /** Erases the bodies of some events of a closed session, and gives the tombstone. */
    redact: (id: string, body: NewRedaction) =>
      http.post<SessionEvent<'agent.session.erased'>>(`${session(id)}/redactions`, body),
  };
}

export function auditMethods(http: Transport) {
  const replay = (id: string) => `/v1/replays/${encodeURIComponent(id)}`;
  return {
    replays: {
      list: (query?: ReplayQuery) => http.get<Page<ReplaySummary>>('/v1/replays', query),
      get: (id: string) => http.get<Replay>(replay(id)),
      events: (id: string, query?: PositionQuery) => http.get<Page<SessionEvent>>(`${replay(id)}/events`, query),
    },
    subjects: {
      export: (body: SubjectRequest) => http.post<SubjectExport>('/v1/subjects/export', body),
      erase: (body: SubjectRequest) => http.post<SubjectErasure>('/v1/subjects/erasure', body),
    },
    audit: {
      signingKeys: () => http.get<Page<SigningKey>>('/v1/audit/signing-keys'),
      /** Archives histories and enforces retention now, as the schedule does. */
      upkeep: () => http.post<UpkeepReport>('/v1/audit/upkeep', {}),
    },
  };
}
