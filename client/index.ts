import { ROUTES, SHORTCUTS } from '#route-table';
import type { KernelRoute } from '../api/routes/index.ts';
import type { Page } from '../core/types/resources.ts';
import {
  type FeatureRoute,
  type FeatureShortcuts,
  type MethodsOf,
  methodsOf,
  type Overlaid,
  overlaid,
} from './derive.ts';
import { handWrittenMethods } from './hand-written.ts';
import { type ClientOptions, createTransport } from './http.ts';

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
  PendingInput,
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
export type { AuditBundle, SigningKey } from '../resources/bundle.ts';
export type {
  CustomerConfirmation,
  CustomerFrame,
  CustomerMessage,
  CustomerSession,
  CustomerToken,
} from '../resources/customer.ts';
export type { SubjectErasure, SubjectExport, UpkeepReport } from '../resources/erasure.ts';
export type { MemoryDetail, MemoryView, NewMemory, RecalledMemory } from '../resources/memory.ts';
export type {
  BatchSummary,
  FoundSession,
  Mark,
  QueueItem,
  QueueRow,
  TracedEvidence,
  TrendPoint,
} from '../resources/overviews.ts';
export type { Difference, Replay, ReplaySummary } from '../resources/replays.ts';
export type { CallResult, Credentials, Decision, NewMessage, NewSession, Resolution } from '../resources/requests.ts';
export type { SentRequest } from '../resources/sent-request.ts';
export type { Upload } from './artifacts.ts';
export { type CustomerClient, type CustomerClientOptions, createCustomerClient } from './customer.ts';
export { ApiError, type ClientOptions, type RequestOptions } from './http.ts';
export type { RunOptions, RunResult } from './run.ts';

type Derived = MethodsOf<KernelRoute | FeatureRoute>;

export interface Client extends Overlaid<Derived, ReturnType<typeof handWrittenMethods> & FeatureShortcuts> {}

/** A typed client for the HTTP API. It needs only `fetch`, so it runs in browsers too. */
export function createClient(options: ClientOptions): Client {
  const http = createTransport(options);
  const derived = methodsOf<KernelRoute | FeatureRoute>(ROUTES, http);
  const layers = [handWrittenMethods(derived, http), ...SHORTCUTS.map((shortcuts) => shortcuts(derived))];
  return overlaid(derived, layers) as Client;
}

/** Every item of a list: `for await (const session of paginate((cursor) => client.sessions.list({ cursor })))`. */
export async function* paginate<Item>(read: (cursor?: string) => Promise<Page<Item>>): AsyncGenerator<Item> {
  for (let page = await read(); ; page = await read(page.next)) {
    yield* page.items;
    if (page.next === null) return;
  }
}
