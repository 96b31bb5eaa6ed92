import type { SessionEvent } from '../core/events/index.ts';
import type { Actor } from '../core/types/identity.ts';
import type {
  ConversationItem,
  DeadLetter,
  Escalation,
  KillSwitch,
  Page,
  PolicyVersion,
  Proposal,
  ProposalDetail,
  SessionSummary,
  SessionView,
  TurnView,
} from '../core/types/resources.ts';
import type { WebhookDelivery, WebhookDeliveryQuery } from '../features/webhooks/schema.ts';
import type { ResumeFilter, RetryFilter } from '../resources/bulk.ts';
import type { CustomerToken, NewCustomerToken } from '../resources/customer.ts';
import type {
  Confirmation,
  Control,
  DeadLetterQuery,
  Decision,
  EscalationQuery,
  MessageQuery,
  NewMessage,
  NewSession,
  NewSwitch,
  PositionQuery,
  ProposalQuery,
  Rating,
  Resolution,
  SessionQuery,
} from '../resources/requests.ts';
import type { SentRequest } from '../resources/sent-request.ts';
import { actorMethods } from './actors.ts';
import { artifactMethods } from './artifacts.ts';
import { auditMethods, sessionAuditMethods } from './audit.ts';
import { budgetMethods } from './budgets.ts';
import { inBulk } from './bulk.ts';
import { callMethods } from './calls.ts';
import { conversationMethods } from './conversations.ts';
import { documentMethods } from './documents.ts';
import { evalMethods } from './evals.ts';
import { type ClientOptions, createTransport, type RequestOptions } from './http.ts';
import { keyMethods } from './keys.ts';
import { memoryClient } from './memories.ts';
import { overviewMethods, signInMethods } from './overviews.ts';
import { skillMethods } from './skills.ts';
import { type StreamOptions, streamEvents } from './stream.ts';

export type { EventType, SessionEvent } from '../core/events/index.ts';
export type { Attachment, FileSource, NewAttachment } from '../core/types/attachments.ts';
export type {
  ConversationItem,
  DeadLetter,
  DraftFrame,
  Escalation,
  Evidence,
  KillSwitch,
  Page,
  Problem,
  Proposal,
  ProposalDetail,
  Reply,
  SessionSummary,
  SessionView,
  TurnView,
  Usage,
} from '../core/types/resources.ts';
export type * from '../features/index.ts';

export type { ApiKey, CreatedKey, NewKey } from '../resources/access.ts';
export type { ActorView, CareerChange, CloseSummary, OwnActor, Preferences } from '../resources/actors.ts';
export type { Budgets, SessionBudgets } from '../resources/budgets.ts';
export type { BulkResult, ResumeFilter, RetryFilter } from '../resources/bulk.ts';
export type {
  CustomerConfirmation,
  CustomerFrame,
  CustomerMessage,
  CustomerSession,
  CustomerToken,
} from '../resources/customer.ts';
export type { MemoryDetail, MemoryView, NewMemory, RecalledMemory } from '../resources/memory.ts';
export type { FoundSession, Mark, QueueItem, QueueRow, TracedEvidence, TrendPoint } from '../resources/overviews.ts';
export type { Decision, NewMessage, NewSession, Resolution } from '../resources/requests.ts';
export type { SentRequest } from '../resources/sent-request.ts';
export type { Upload } from './artifacts.ts';
export type {
  AuditBundle,
  Difference,
  Replay,
  ReplaySummary,
  SigningKey,
  SubjectErasure,
  SubjectExport,
  UpkeepReport,
} from './audit.ts';
export type { CallTicket, CallView, Disclosure, NewCall } from './calls.ts';
export { type CustomerClient, type CustomerClientOptions, createCustomerClient } from './customer.ts';
export type { DocumentRecord, DocumentSummary, NewDocument, Provenance } from './documents.ts';
export type { Board, Check, EvalRun, EvalSummary, Grade, NewEval, Scenario, Trial } from './evals.ts';
export { ApiError, type ClientOptions, type RequestOptions } from './http.ts';

/** A typed client for the HTTP API. It needs only `fetch`, so it runs in browsers too. */
export function createClient(options: ClientOptions) {
  const http = createTransport(options);
  const session = (id: string) => `/v1/sessions/${encodeURIComponent(id)}`;
  const proposal = (id: string) => `/v1/proposals/${encodeURIComponent(id)}`;
  const deadLetter = (id: string) => `/v1/dead-letters/${encodeURIComponent(id)}`;
  const control = (action: Control) => (id: string, request?: RequestOptions) =>
    http.post<Pick<SessionView, 'id' | 'status'>>(`${session(id)}/${action}`, {}, request);

  return {
    me: () => http.get<Actor>('/v1/me'),
    sessions: {
      create: (body: NewSession = {}, request?: RequestOptions) =>
        http.post<SessionView>('/v1/sessions', body, request),
      get: (id: string) => http.get<SessionView>(session(id)),
      list: (query?: SessionQuery) => http.get<Page<SessionSummary>>('/v1/sessions', query),
      send: (id: string, body: NewMessage, request?: RequestOptions) =>
        http.post<TurnView>(`${session(id)}/messages`, body, request),
      messages: (id: string, query?: MessageQuery) =>
        http.get<Page<ConversationItem>>(`${session(id)}/messages`, query),
      events: (id: string, query?: PositionQuery) => http.get<Page<SessionEvent>>(`${session(id)}/events`, query),
      /** Follows events and reply text until the session closes, resuming by itself if the connection drops. */
      stream: (id: string, stream?: StreamOptions) => streamEvents(http, `${session(id)}/events`, stream),
      /** What a provider was sent. `seq` is that of an `agent.model_requested`. */
      modelRequest: (id: string, seq: number) => http.get<SentRequest>(`${session(id)}/model-requests/${seq}`),
      stop: control('stop'),
      suspend: control('suspend'),
      resume: control('resume'),
      resumeAll: (filter: ResumeFilter = {}) => inBulk(http, '/v1/sessions/resume', filter),
      close: control('close'),
      rate: (id: string, body: Rating, request?: RequestOptions) =>
        http.post<{ turnId: string }>(`${session(id)}/feedback`, body, request),
      takeOver: (id: string, request?: RequestOptions) =>
        http.post<Escalation>(`${session(id)}/take-over`, {}, request),
      reply: (id: string, body: { text: string }, request?: RequestOptions) =>
        http.post<Escalation>(`${session(id)}/replies`, body, request),
      handBack: (id: string, body: { note?: string } = {}, request?: RequestOptions) =>
        http.post<Escalation>(`${session(id)}/hand-back`, body, request),
      /** For the browser of a customer session's subject. */
      customerToken: (id: string, body: NewCustomerToken = {}) =>
        http.post<CustomerToken>(`${session(id)}/customer-tokens`, body),
      ...sessionAuditMethods(http),
    },
    proposals: {
      list: (query?: ProposalQuery) => http.get<Page<Proposal>>('/v1/proposals', query),
      get: (id: string) => http.get<ProposalDetail>(proposal(id)),
      confirm: (id: string, body: Confirmation, request?: RequestOptions) =>
        http.post<Proposal>(`${proposal(id)}/confirmation`, body, request),
      undo: (id: string, body: { reason?: string } = {}, request?: RequestOptions) =>
        http.post<SessionView>(`${proposal(id)}/undo`, body, request),
      decide: (id: string, body: Decision, request?: RequestOptions) =>
        http.post<Proposal>(`${proposal(id)}/decision`, body, request),
    },
    calls: callMethods(http),
    conversations: conversationMethods(http),
    deadLetters: {
      list: (query?: DeadLetterQuery) => http.get<Page<DeadLetter>>('/v1/dead-letters', query),
      get: (id: string) => http.get<DeadLetter>(deadLetter(id)),
      resolve: (id: string, body: Resolution, request?: RequestOptions) =>
        http.post<DeadLetter>(`${deadLetter(id)}/resolution`, body, request),
      /** It leaves each call whose outcome is unknown. */
      retryAll: (filter: RetryFilter = {}) => inBulk(http, '/v1/dead-letters/retry', filter),
    },
    escalations: { list: (query?: EscalationQuery) => http.get<Page<Escalation>>('/v1/escalations', query) },
    switches: {
      list: () => http.get<Page<KillSwitch>>('/v1/switches'),
      set: (body: NewSwitch) => http.post<KillSwitch>('/v1/switches', body),
    },
    artifacts: artifactMethods(http),
    ...auditMethods(http),
    budgets: budgetMethods(http),
    ...evalMethods(http),
    skills: skillMethods(http),
    keys: keyMethods(http),
    signIn: signInMethods(http),
    overviews: overviewMethods(http),
    actors: actorMethods(http),
    policies: { list: () => http.get<Page<PolicyVersion>>('/v1/policies') },
    webhookDeliveries: {
      list: (query?: WebhookDeliveryQuery) => http.get<Page<WebhookDelivery>>('/v1/webhook-deliveries', query),
      resend: (id: string) => http.post<WebhookDelivery>(`/v1/webhook-deliveries/${encodeURIComponent(id)}/resend`, {}),
    },
    documents: documentMethods(http),
    memories: memoryClient(http),
  };
}

export type Client = ReturnType<typeof createClient>;

/** Every item of a list: `for await (const session of paginate((cursor) => client.sessions.list({ cursor })))`. */
export async function* paginate<Item>(read: (cursor?: string) => Promise<Page<Item>>): AsyncGenerator<Item> {
  for (let page = await read(); ; page = await read(page.next)) {
    yield* page.items;
    if (page.next === null) return;
  }
}
